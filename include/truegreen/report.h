/* Test reports: go test (text and JSON), JUnit XML, TAP, Rust's libtest and Meson's testlog.json, told apart
 * by their content. See core.h for the conventions.
 *
 * A report says what a runner wrote, and no more: only the gate can say that a run was green. Damage, such as
 * a file that is cut off, is a problem in the report rather than an error.
 */
#ifndef TRUEGREEN_REPORT_H
#define TRUEGREEN_REPORT_H

#include <truegreen/core.h>
#include <truegreen/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Immutable. */
typedef struct tg_report tg_report;

/* Reads files into one report. A file with the same bytes as an earlier one is read once, and "/dev/stdin"
 * is standard input. Options: "package" and "directory". To name Rust's test binaries, it may run
 * `cargo metadata` in that directory.
 * Fails with TG_ERROR_NOT_FOUND, TG_ERROR_IO, TG_ERROR_FORMAT (a file is empty or in no known format),
 * TG_ERROR_LIMIT or TG_ERROR_CANCELLED, and with TG_ERROR_ARGUMENT if there are no paths. */
TG_API tg_status tg_report_read(tg_report **report, const tg_str *paths, size_t count,
                                const tg_options *options, tg_cancel *cancel, tg_error **error);
TG_API void tg_report_free(tg_report *report);

/* Reads one stream from memory, in pieces of any size. The stream may be a command's whole output, with
 * other text around the results. Options: as for tg_report_read. */
typedef struct tg_report_reader tg_report_reader;

TG_API tg_status tg_report_reader_new(tg_report_reader **reader, const tg_options *options, tg_error **error);
/* After a failure here, or after tg_report_reader_finish, both fail with TG_ERROR_ARGUMENT. */
TG_API tg_status tg_report_reader_feed(tg_report_reader *reader, tg_str bytes, tg_error **error);
/* Fails with TG_ERROR_FORMAT if the stream held no results. The reader must still be freed. */
TG_API tg_status tg_report_reader_finish(tg_report_reader *reader, tg_report **report, tg_error **error);
TG_API void tg_report_reader_free(tg_report_reader *reader);

/* Distinct tests by their last attempt. Subtests are not counted. */
typedef struct tg_counts {
    size_t passed;
    size_t failed; /* timeouts too */
    size_t skipped;
    size_t flaky; /* counted again here */
} tg_counts;

/* Fills `counts`, whose `sizeof` is `size`. */
TG_API void tg_report_counts(const tg_report *report, tg_counts *counts, size_t size);

typedef struct tg_test {
    tg_str package;
    tg_str name;
    size_t attempt_count; /* at least one */
    double seconds;       /* of the last attempt */
    tg_outcome outcome;   /* of the last attempt */
    bool flaky;           /* one attempt passed, and another failed */
    bool ambiguous;       /* several tests share this name; the one attempt is their worst */
} tg_test;

/* The tests, in order of first appearance. */
TG_API size_t tg_report_test_count(const tg_report *report);
TG_API size_t tg_report_tests(const tg_report *report, size_t first, tg_test *out, size_t count,
                              size_t stride);

typedef struct tg_attempt {
    tg_str detail; /* a failure's output, which can hold secrets; a long one keeps its head and tail */
    size_t subtest_count;
    double seconds;
    tg_outcome outcome;
    bool cached;      /* replayed from Go's cache */
    bool interrupted; /* it counts as failed, but something else may have ended it or kept it from starting */
} tg_attempt;

/* The attempts at the test with this index, in order. An index out of range gives none. */
TG_API size_t tg_report_attempts(const tg_report *report, size_t test, size_t first, tg_attempt *out,
                                 size_t count, size_t stride);

/* A Go subtest at any depth, a case in an executable, or a TAP subtest. */
typedef struct tg_subtest {
    tg_str name; /* in full: "TestTable/case/inner" */
    tg_str detail;
    double seconds;
    tg_outcome outcome;
} tg_subtest;

TG_API size_t tg_report_subtests(const tg_report *report, size_t test, size_t attempt, size_t first,
                                 tg_subtest *out, size_t count, size_t stride);

/* A failure outside any test, or a sign that the run is incomplete. */
typedef struct tg_problem {
    tg_str kind; /* "build_failed", "outside_test", "incomplete" or "cut_short"; more may be added */
    tg_str package;
    tg_str message;
    tg_str detail; /* the runner's output, which can hold secrets */
} tg_problem;

TG_API size_t tg_report_problem_count(const tg_report *report);
TG_API size_t tg_report_problems(const tg_report *report, size_t first, tg_problem *out, size_t count,
                                 size_t stride);

/* Renders as text, JSON or JUnit. The last two hold every detail. The option "summary" leaves the tests out
 * of text and JSON. Another format is TG_ERROR_ARGUMENT. */
TG_API tg_status tg_report_render(const tg_report *report, tg_format format, const tg_options *options,
                                  tg_text **text, tg_error **error);

#ifdef __cplusplus
}
#endif

#endif
