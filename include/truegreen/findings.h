/* Findings: the value that every check ends in. Immutable. See core.h for the conventions. */
#ifndef TRUEGREEN_FINDINGS_H
#define TRUEGREEN_FINDINGS_H

#include <truegreen/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tg_verdict {
    TG_VERDICT_UNJUDGED = 0, /* the check could not be made; this is never a pass */
    TG_VERDICT_GREEN = 1,
    TG_VERDICT_RED = 2,
    TG_VERDICT_WAITING = 3
} tg_verdict;

typedef enum tg_severity {
    TG_SEVERITY_NOTE = 0,
    TG_SEVERITY_WARNING = 1,
    TG_SEVERITY_ERROR = 2 /* makes the verdict red */
} tg_severity;

/* The command's exit statuses. */
typedef enum tg_exit_code {
    TG_EXIT_GREEN = 0,
    TG_EXIT_RED = 1,
    TG_EXIT_UNJUDGED = 2,
    TG_EXIT_WAITING = 3
} tg_exit_code;

typedef struct tg_finding {
    tg_str kind; /* a stable word, such as "flaky" */
    tg_str subject;
    tg_str message;
    tg_str diff;
    tg_str detail;   /* a test's own output; empty without the option "details" */
    tg_str advice;   /* what to do next */
    tg_str accepted; /* the reason, if the settings accept this finding */
    tg_severity severity;
} tg_finding;

/* A total that goes with the verdict, such as "passed". */
typedef struct tg_counter {
    tg_str name;
    int64_t value;
} tg_counter;

typedef struct tg_findings tg_findings;

/* Makes unjudged findings, so that a program can report a check that failed to run like any other. */
TG_API tg_status tg_findings_unjudged(tg_findings **findings, tg_str message, tg_error **error);

TG_API tg_verdict tg_findings_verdict(const tg_findings *findings);
/* What a program should exit with. It follows the verdict, but is TG_EXIT_GREEN under the option
 * "report-only". NULL gives TG_EXIT_UNJUDGED. */
TG_API tg_exit_code tg_findings_exit_code(const tg_findings *findings);

/* The findings, worst first. */
TG_API size_t tg_findings_count(const tg_findings *findings);
TG_API size_t tg_findings_get(const tg_findings *findings, size_t first, tg_finding *out, size_t count,
                              size_t stride);

TG_API size_t tg_findings_counter_count(const tg_findings *findings);
TG_API size_t tg_findings_counters(const tg_findings *findings, size_t first, tg_counter *out, size_t count,
                                   size_t stride);

/* A text that goes with the verdict, such as "state". Empty if there is none of that name. */
TG_API tg_str tg_findings_field(const tg_findings *findings, tg_str name);

/* Renders as text, JSON or Markdown. Another format is TG_ERROR_ARGUMENT. */
TG_API tg_status tg_findings_render(const tg_findings *findings, tg_format format, tg_text **text,
                                    tg_error **error);
TG_API void tg_findings_free(tg_findings *findings);

#ifdef __cplusplus
}
#endif

#endif
