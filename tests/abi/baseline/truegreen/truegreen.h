/* Written by ./dev abi-baseline. */
#ifndef TRUEGREEN_TRUEGREEN_H
#define TRUEGREEN_TRUEGREEN_H
#ifndef TRUEGREEN_BABYSIT_H
#define TRUEGREEN_BABYSIT_H
#ifndef TRUEGREEN_FINDINGS_H
#define TRUEGREEN_FINDINGS_H
#ifndef TRUEGREEN_CORE_H
#define TRUEGREEN_CORE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#if defined(__GNUC__)
#define TG_API __attribute__((visibility("default")))
#else
#define TG_API
#endif
#ifdef __cplusplus
extern "C" {
#endif
typedef enum tg_status {
    TG_OK = 0,
    TG_ERROR_ARGUMENT = 1,
    TG_ERROR_MEMORY = 2,
    TG_ERROR_NOT_FOUND = 3,
    TG_ERROR_IO = 4,
    TG_ERROR_FORMAT = 5,
    TG_ERROR_LIMIT = 6,
    TG_ERROR_CANCELLED = 7,
    TG_ERROR_UNSUPPORTED = 8,
    TG_ERROR_INTERNAL = 9
} tg_status;
typedef enum tg_format {
    TG_FORMAT_TEXT = 0,
    TG_FORMAT_JSON = 1,
    TG_FORMAT_MARKDOWN = 2,
    TG_FORMAT_JUNIT = 3
} tg_format;
typedef enum tg_outcome {
    TG_OUTCOME_UNKNOWN = 0,
    TG_OUTCOME_PASS = 1,
    TG_OUTCOME_FAIL = 2,
    TG_OUTCOME_TIMEOUT = 3,
    TG_OUTCOME_SKIP = 4
} tg_outcome;
typedef struct tg_str {
    const char *data;
    size_t size;
} tg_str;
static inline tg_str tg_cstr(const char *text) {
    tg_str str = {text, text ? strlen(text) : 0};
    return str;
}
TG_API const char *tg_version(void);
TG_API uint32_t tg_version_number(void);
#define TG_VERSION_NUMBER(major, minor, patch) (1000000u * (major) + 1000u * (minor) + (patch))
typedef struct tg_error tg_error;
TG_API tg_status tg_error_status(const tg_error *error);
TG_API const char *tg_error_message(const tg_error *error);
TG_API void tg_error_free(tg_error *error);
typedef struct tg_text tg_text;
TG_API tg_str tg_text_view(const tg_text *text);
TG_API void tg_text_free(tg_text *text);
typedef struct tg_cancel tg_cancel;
TG_API tg_status tg_cancel_new(tg_cancel **cancel, tg_error **error);
TG_API void tg_cancel_request(tg_cancel *cancel, int signal);
TG_API uint64_t tg_cancel_progress(const tg_cancel *cancel);
TG_API void tg_cancel_free(tg_cancel *cancel);
#ifdef __cplusplus
}
#endif
#endif
#ifdef __cplusplus
extern "C" {
#endif
typedef enum tg_verdict {
    TG_VERDICT_UNJUDGED = 0,
    TG_VERDICT_GREEN = 1,
    TG_VERDICT_RED = 2,
    TG_VERDICT_WAITING = 3
} tg_verdict;
typedef enum tg_severity {
    TG_SEVERITY_NOTE = 0,
    TG_SEVERITY_WARNING = 1,
    TG_SEVERITY_ERROR = 2
} tg_severity;
typedef enum tg_exit_code {
    TG_EXIT_GREEN = 0,
    TG_EXIT_RED = 1,
    TG_EXIT_UNJUDGED = 2,
    TG_EXIT_WAITING = 3
} tg_exit_code;
typedef struct tg_finding {
    tg_str kind;
    tg_str subject;
    tg_str message;
    tg_str diff;
    tg_str detail;
    tg_str advice;
    tg_str accepted;
    tg_severity severity;
} tg_finding;
typedef struct tg_counter {
    tg_str name;
    int64_t value;
} tg_counter;
typedef struct tg_findings tg_findings;
TG_API tg_status tg_findings_unjudged(tg_findings **findings, tg_str message, tg_error **error);
TG_API tg_verdict tg_findings_verdict(const tg_findings *findings);
TG_API tg_exit_code tg_findings_exit_code(const tg_findings *findings);
TG_API size_t tg_findings_count(const tg_findings *findings);
TG_API size_t tg_findings_get(const tg_findings *findings, size_t first, tg_finding *out, size_t count,
                              size_t stride);
TG_API size_t tg_findings_counter_count(const tg_findings *findings);
TG_API size_t tg_findings_counters(const tg_findings *findings, size_t first, tg_counter *out, size_t count,
                                   size_t stride);
TG_API tg_str tg_findings_field(const tg_findings *findings, tg_str name);
TG_API tg_status tg_findings_render(const tg_findings *findings, tg_format format, tg_text **text,
                                    tg_error **error);
TG_API void tg_findings_free(tg_findings *findings);
#ifdef __cplusplus
}
#endif
#endif
#ifndef TRUEGREEN_OPTIONS_H
#define TRUEGREEN_OPTIONS_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tg_options tg_options;
TG_API tg_status tg_options_new(tg_options **options, tg_error **error);
TG_API void tg_options_free(tg_options *options);
TG_API tg_status tg_options_set_bool(tg_options *options, tg_str name, bool value, tg_error **error);
TG_API tg_status tg_options_set_int(tg_options *options, tg_str name, int64_t value, tg_error **error);
TG_API tg_status tg_options_set_duration(tg_options *options, tg_str name, int64_t milliseconds,
                                         tg_error **error);
TG_API tg_status tg_options_set_text(tg_options *options, tg_str name, tg_str value, tg_error **error);
TG_API tg_status tg_options_add_text(tg_options *options, tg_str name, tg_str value, tg_error **error);
TG_API tg_status tg_options_parse(tg_options *options, tg_str name, tg_str value, tg_error **error);
typedef enum tg_option_type {
    TG_OPTION_BOOL = 0,
    TG_OPTION_INT = 1,
    TG_OPTION_DURATION = 2,
    TG_OPTION_TEXT = 3,
    TG_OPTION_LIST = 4
} tg_option_type;
typedef struct tg_option_info {
    tg_str name;
    tg_str default_value;
    tg_str value_name;
    tg_str commands;
    tg_str help;
    tg_option_type type;
    bool in_settings;
} tg_option_info;
TG_API size_t tg_option_info_count(void);
TG_API size_t tg_option_info_get(size_t first, tg_option_info *out, size_t count, size_t stride);
#ifdef __cplusplus
}
#endif
#endif
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tg_forge tg_forge;
TG_API tg_status tg_forge_open(tg_forge **forge, const tg_options *options, tg_error **error);
TG_API void tg_forge_free(tg_forge *forge);
typedef enum tg_ci_state {
    TG_CI_NONE = 0,
    TG_CI_PENDING = 1,
    TG_CI_SUCCESS = 2,
    TG_CI_FAILURE = 3
} tg_ci_state;
TG_API tg_status tg_forge_ci(tg_forge *forge, tg_str commit, tg_str branch, tg_cancel *cancel,
                             tg_ci_state *state, tg_findings **findings, tg_error **error);
typedef enum tg_phase {
    TG_PHASE_IMPLEMENT = 0,
    TG_PHASE_MRCI = 1,
    TG_PHASE_MERGE = 2,
    TG_PHASE_MAIN_CI = 3,
    TG_PHASE_DONE = 4,
    TG_PHASE_PARKED = 5
} tg_phase;
typedef struct tg_babysitter_status {
    tg_str reason;
    tg_str detail;
    tg_str prompt;
    tg_str branch;
    tg_str base;
    tg_str head;
    tg_str merge_commit;
    int64_t pull;
    int64_t iterations;
    int64_t wait_milliseconds;
    tg_phase phase;
    bool needs_fixer;
    bool finished;
} tg_babysitter_status;
typedef struct tg_babysitter tg_babysitter;
TG_API tg_status tg_babysitter_open(tg_babysitter **babysitter, const tg_options *options, tg_str saved,
                                    tg_error **error);
TG_API void tg_babysitter_free(tg_babysitter *babysitter);
TG_API tg_status tg_babysitter_step(tg_babysitter *babysitter, tg_forge *forge, tg_cancel *cancel,
                                    tg_babysitter_status *status, size_t size, tg_error **error);
TG_API tg_status tg_babysitter_save(const tg_babysitter *babysitter, tg_text **text, tg_error **error);
TG_API tg_status tg_babysitter_fixed(tg_babysitter *babysitter, tg_str failure, tg_error **error);
TG_API tg_status tg_babysitter_approve(tg_babysitter *babysitter, tg_str head, tg_error **error);
TG_API tg_status tg_babysitter_resume(tg_babysitter *babysitter, tg_error **error);
TG_API tg_status tg_babysitter_findings(const tg_babysitter *babysitter, tg_findings **findings,
                                        tg_error **error);
TG_API size_t tg_babysitter_counters(const tg_babysitter *babysitter, size_t first, tg_counter *out,
                                     size_t count, size_t stride);
TG_API tg_status tg_babysitter_metrics(const tg_counter *counters, size_t count, size_t stride,
                                       tg_text **text, tg_error **error);
TG_API tg_status tg_babysit(tg_findings **findings, const tg_options *options, tg_cancel *cancel,
                            tg_error **error);
#ifdef __cplusplus
}
#endif
#endif
#ifndef TRUEGREEN_CHECKER_H
#define TRUEGREEN_CHECKER_H
#include <poll.h>
#include <pthread.h>
#ifdef __cplusplus
extern "C" {
#endif
#define TG_MAX_LANES 64
typedef enum tg_field_type { TG_FIELD_NULL = 0, TG_FIELD_INT = 1, TG_FIELD_TEXT = 2 } tg_field_type;
typedef struct tg_field {
    tg_str name;
    tg_str text;
    int64_t integer;
    size_t row;
    tg_field_type type;
} tg_field;
typedef enum tg_action_kind {
    TG_ACTION_DONE = 0,
    TG_ACTION_WAIT = 1,
    TG_ACTION_CALL = 2,
    TG_ACTION_PARALLEL = 3
} tg_action_kind;
typedef struct tg_action {
    tg_str name;
    const tg_field *fields;
    size_t field_count;
    size_t field_stride;
    int64_t milliseconds;
    size_t lanes;
    tg_action_kind kind;
} tg_action;
typedef enum tg_reply_status {
    TG_REPLY_UNKNOWN = 0,
    TG_REPLY_OK = 1,
    TG_REPLY_ERROR = 2,
    TG_REPLY_UNSUPPORTED = 3
} tg_reply_status;
typedef struct tg_checker tg_checker;
TG_API tg_status tg_checker_next(tg_checker *checker, size_t lane, const tg_action **action,
                                 tg_error **error);
TG_API tg_status tg_checker_reply(tg_checker *checker, size_t lane, tg_reply_status status, tg_str message,
                                  const tg_field *fields, size_t count, size_t stride, tg_error **error);
TG_API tg_status tg_checker_finish(const tg_checker *checker, tg_findings **findings, tg_error **error);
TG_API void tg_checker_free(tg_checker *checker);
static inline tg_field tg_text_field(const char *name, size_t row, tg_str text) {
    tg_field field = {tg_cstr(name), text, 0, row, TG_FIELD_TEXT};
    return field;
}
static inline tg_field tg_int_field(const char *name, size_t row, int64_t integer) {
    tg_field field = {tg_cstr(name), {NULL, 0}, integer, row, TG_FIELD_INT};
    return field;
}
static inline tg_field tg_action_field(const tg_action *action, const char *name, size_t row) {
    tg_field field = {{NULL, 0}, {NULL, 0}, 0, 0, TG_FIELD_NULL};
    for (size_t i = 0; i < action->field_count; ++i) {
        tg_field candidate;
        memcpy(&candidate, (const char *)action->fields + i * action->field_stride, sizeof candidate);
        if (candidate.row == row && strcmp(candidate.name.data, name) == 0)
            return candidate;
    }
    return field;
}
typedef void (*tg_perform)(void *context, tg_checker *checker, size_t lane, const tg_action *action);
typedef struct tg_lane_driver {
    tg_checker *checker;
    tg_perform perform;
    void *context;
    size_t lane;
} tg_lane_driver;
static inline void *tg_lane_drive(void *argument) {
    const tg_lane_driver *driver = (const tg_lane_driver *)argument;
    const tg_action *action = NULL;
    while (tg_checker_next(driver->checker, driver->lane, &action, NULL) == TG_OK &&
           action->kind != TG_ACTION_DONE) {
        if (action->kind == TG_ACTION_CALL) {
            driver->perform(driver->context, driver->checker, driver->lane, action);
        } else if (action->kind == TG_ACTION_WAIT) {
            poll(NULL, 0, action->milliseconds < 60000 ? (int)action->milliseconds : 60000);
        } else {
            tg_lane_driver lanes[TG_MAX_LANES];
            pthread_t threads[TG_MAX_LANES];
            size_t started = 0;
            for (; started < action->lanes; ++started) {
                lanes[started] = *driver;
                lanes[started].lane = started + 1;
                if (pthread_create(&threads[started], NULL, tg_lane_drive, &lanes[started]) != 0)
                    break;
            }
            while (started > 0)
                pthread_join(threads[--started], NULL);
        }
    }
    return NULL;
}
static inline tg_status tg_checker_run(tg_checker *checker, tg_perform perform, void *context,
                                       tg_findings **findings, tg_error **error) {
    tg_lane_driver driver = {checker, perform, context, 0};
    if (perform)
        tg_lane_drive(&driver);
    return tg_checker_finish(checker, findings, error);
}
#ifdef __cplusplus
}
#endif
#endif
#ifndef TRUEGREEN_CONTRACT_H
#define TRUEGREEN_CONTRACT_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tg_contract_case {
    tg_str name;
    tg_str promise;
} tg_contract_case;
TG_API size_t tg_contract_case_count(tg_str contract);
TG_API size_t tg_contract_cases(tg_str contract, size_t first, tg_contract_case *out, size_t count,
                                size_t stride);
TG_API tg_status tg_contract_checker(tg_checker **checker, tg_str contract, const tg_options *options,
                                     tg_error **error);
TG_API tg_status tg_contract_check_adapter(tg_findings **findings, tg_str contract, const tg_str *command,
                                           size_t count, const tg_options *options, tg_cancel *cancel,
                                           tg_error **error);
typedef enum tg_history_kind {
    TG_HISTORY_LOG = 1,
    TG_HISTORY_REGISTER = 2
} tg_history_kind;
#define TG_NEVER_ENDED INT64_MAX
typedef struct tg_history_call {
    int64_t started;
    int64_t ended;
    int64_t written;
    const int64_t *read;
    size_t read_count;
    size_t limit;
    bool is_write;
} tg_history_call;
TG_API tg_status tg_history_check(tg_findings **findings, tg_history_kind kind, const tg_history_call *calls,
                                  size_t count, size_t stride, tg_error **error);
#ifdef __cplusplus
}
#endif
#endif
#ifndef TRUEGREEN_FINGERPRINT_H
#define TRUEGREEN_FINGERPRINT_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tg_fingerprint tg_fingerprint;
TG_API tg_status tg_fingerprint_take(tg_fingerprint **fingerprint, const tg_str *command, size_t count,
                                     const tg_options *options, tg_cancel *cancel, tg_error **error);
TG_API tg_str tg_fingerprint_of(const tg_fingerprint *fingerprint, tg_str package);
TG_API tg_str tg_fingerprint_tree(const tg_fingerprint *fingerprint);
TG_API tg_status tg_fingerprint_render(const tg_fingerprint *fingerprint, tg_format format, tg_text **text,
                                       tg_error **error);
TG_API void tg_fingerprint_free(tg_fingerprint *fingerprint);
#ifdef __cplusplus
}
#endif
#endif
#ifndef TRUEGREEN_GATE_H
#define TRUEGREEN_GATE_H
#ifndef TRUEGREEN_REPORT_H
#define TRUEGREEN_REPORT_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tg_report tg_report;
TG_API tg_status tg_report_read(tg_report **report, const tg_str *paths, size_t count,
                                const tg_options *options, tg_cancel *cancel, tg_error **error);
TG_API void tg_report_free(tg_report *report);
typedef struct tg_report_reader tg_report_reader;
TG_API tg_status tg_report_reader_new(tg_report_reader **reader, const tg_options *options, tg_error **error);
TG_API tg_status tg_report_reader_feed(tg_report_reader *reader, tg_str bytes, tg_error **error);
TG_API tg_status tg_report_reader_finish(tg_report_reader *reader, tg_report **report, tg_error **error);
TG_API void tg_report_reader_free(tg_report_reader *reader);
typedef struct tg_counts {
    size_t passed;
    size_t failed;
    size_t skipped;
    size_t flaky;
} tg_counts;
TG_API void tg_report_counts(const tg_report *report, tg_counts *counts, size_t size);
typedef struct tg_test {
    tg_str package;
    tg_str name;
    size_t attempt_count;
    double seconds;
    tg_outcome outcome;
    bool flaky;
    bool ambiguous;
} tg_test;
TG_API size_t tg_report_test_count(const tg_report *report);
TG_API size_t tg_report_tests(const tg_report *report, size_t first, tg_test *out, size_t count,
                              size_t stride);
typedef struct tg_attempt {
    tg_str detail;
    size_t subtest_count;
    double seconds;
    tg_outcome outcome;
    bool cached;
    bool interrupted;
} tg_attempt;
TG_API size_t tg_report_attempts(const tg_report *report, size_t test, size_t first, tg_attempt *out,
                                 size_t count, size_t stride);
typedef struct tg_subtest {
    tg_str name;
    tg_str detail;
    double seconds;
    tg_outcome outcome;
} tg_subtest;
TG_API size_t tg_report_subtests(const tg_report *report, size_t test, size_t attempt, size_t first,
                                 tg_subtest *out, size_t count, size_t stride);
typedef struct tg_problem {
    tg_str kind;
    tg_str package;
    tg_str message;
    tg_str detail;
} tg_problem;
TG_API size_t tg_report_problem_count(const tg_report *report);
TG_API size_t tg_report_problems(const tg_report *report, size_t first, tg_problem *out, size_t count,
                                 size_t stride);
TG_API tg_status tg_report_render(const tg_report *report, tg_format format, const tg_options *options,
                                  tg_text **text, tg_error **error);
#ifdef __cplusplus
}
#endif
#endif
#ifdef __cplusplus
extern "C" {
#endif
TG_API tg_status tg_run(tg_findings **findings, const tg_str *command, size_t count,
                        const tg_options *options, tg_cancel *cancel, tg_error **error);
typedef struct tg_gate tg_gate;
TG_API tg_status tg_gate_open(tg_gate **gate, const tg_options *options, tg_cancel *cancel, tg_error **error);
TG_API tg_status tg_gate_excuses(const tg_gate *gate, tg_str package, tg_str test, bool *excused,
                                 tg_error **error);
TG_API tg_status tg_gate_judge(tg_gate *gate, const tg_report *report, int exit_code, tg_findings **findings,
                               tg_error **error);
TG_API void tg_gate_free(tg_gate *gate);
#ifdef __cplusplus
}
#endif
#endif
#ifndef TRUEGREEN_JOURNAL_H
#define TRUEGREEN_JOURNAL_H
#ifndef TRUEGREEN_QUARANTINE_H
#define TRUEGREEN_QUARANTINE_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tg_quarantine_entry {
    tg_str package;
    tg_str test;
    tg_str note;
    tg_str owner;
    tg_str ticket;
    const tg_str *variant;
    size_t variant_count;
    int64_t added_unix;
    int64_t expires_unix;
    tg_str expires;
} tg_quarantine_entry;
typedef struct tg_blocked {
    tg_str package;
    const tg_str *tests;
    size_t test_count;
} tg_blocked;
typedef struct tg_quarantine tg_quarantine;
TG_API tg_status tg_quarantine_new(tg_quarantine **quarantine, tg_error **error);
TG_API tg_status tg_quarantine_load(tg_quarantine **quarantine, tg_str path, tg_error **error);
TG_API tg_status tg_quarantine_open(tg_quarantine **quarantine, const tg_options *options, tg_error **error);
TG_API tg_status tg_quarantine_edit(tg_quarantine **quarantine, const tg_options *options, tg_error **error);
TG_API void tg_quarantine_free(tg_quarantine *quarantine);
TG_API tg_str tg_quarantine_path(const tg_quarantine *quarantine);
TG_API tg_status tg_quarantine_save(const tg_quarantine *quarantine, tg_str path, tg_error **error);
TG_API tg_status tg_quarantine_add(tg_quarantine *quarantine, const tg_quarantine_entry *entries,
                                   size_t count, size_t stride, size_t *added, tg_error **error);
TG_API tg_status tg_quarantine_remove(tg_quarantine *quarantine, tg_str package, tg_str test, size_t *removed,
                                      tg_error **error);
TG_API bool tg_quarantine_contains(const tg_quarantine *quarantine, tg_str package, tg_str test,
                                   const tg_str *labels, size_t label_count);
TG_API size_t tg_quarantine_length(const tg_quarantine *quarantine);
TG_API size_t tg_quarantine_entries(const tg_quarantine *quarantine, size_t first, tg_quarantine_entry *out,
                                    size_t count, size_t stride);
TG_API size_t tg_quarantine_blocked(const tg_quarantine *quarantine, size_t first, tg_blocked *out,
                                    size_t count, size_t stride);
TG_API tg_status tg_quarantine_render(const tg_quarantine *quarantine, tg_format format, tg_text **text,
                                      tg_error **error);
#ifdef __cplusplus
}
#endif
#endif
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tg_observation {
    tg_str package;
    tg_str test;
    tg_str fingerprint;
    tg_str source;
    tg_str detail;
    tg_str tree;
    int64_t unix_time;
    double seconds;
    tg_outcome outcome;
} tg_observation;
typedef struct tg_journal_totals {
    uint64_t observations;
    uint64_t duplicates;
    uint64_t skips;
    uint64_t aged_out;
    uint64_t malformed_lines;
} tg_journal_totals;
typedef struct tg_journal tg_journal;
TG_API tg_status tg_journal_open(tg_journal **journal, const tg_options *options, tg_error **error);
TG_API void tg_journal_free(tg_journal *journal);
TG_API tg_status tg_journal_record(tg_journal *journal, const tg_observation *observations, size_t count,
                                   size_t stride, tg_error **error);
TG_API tg_status tg_journal_import(tg_journal *journal, tg_str path, tg_cancel *cancel,
                                   tg_journal_totals *totals, size_t stride, tg_error **error);
TG_API tg_status tg_journal_export(const tg_journal *journal, const tg_options *options, tg_str path,
                                   tg_cancel *cancel, tg_journal_totals *totals, size_t stride,
                                   tg_error **error);
TG_API tg_status tg_journal_export_fd(const tg_journal *journal, const tg_options *options, int fd,
                                      tg_format format, tg_cancel *cancel, tg_journal_totals *totals,
                                      size_t stride, tg_error **error);
TG_API tg_status tg_journal_compact(tg_journal *journal, tg_cancel *cancel, tg_journal_totals *totals,
                                    size_t stride, tg_error **error);
typedef struct tg_observations tg_observations;
TG_API tg_status tg_journal_load(const tg_journal *journal, tg_cancel *cancel, tg_observations **observations,
                                 tg_error **error);
TG_API size_t tg_observations_count(const tg_observations *observations);
TG_API size_t tg_observations_get(const tg_observations *observations, size_t first, tg_observation *out,
                                  size_t count, size_t stride);
TG_API uint64_t tg_observations_malformed_lines(const tg_observations *observations);
TG_API void tg_observations_free(tg_observations *observations);
typedef struct tg_flake {
    tg_str package;
    tg_str test;
    size_t evidence_count;
    int64_t passes;
    int64_t fails;
    bool suspected;
} tg_flake;
typedef struct tg_evidence {
    tg_str fingerprint;
    tg_str detail;
    const tg_str *sources;
    size_t source_count;
    int64_t passes;
    int64_t fails;
    int64_t first_unix;
    int64_t last_unix;
    bool suspected;
} tg_evidence;
typedef struct tg_flakes tg_flakes;
TG_API tg_status tg_journal_detect(const tg_journal *journal, tg_flakes **flakes, tg_error **error);
TG_API tg_status tg_journal_detect_cancellable(const tg_journal *journal, tg_cancel *cancel,
                                               tg_flakes **flakes, tg_error **error);
TG_API tg_status tg_flakes_detect(tg_flakes **flakes, const tg_observation *observations, size_t count,
                                  size_t stride, tg_error **error);
TG_API size_t tg_flakes_count(const tg_flakes *flakes);
TG_API size_t tg_flakes_get(const tg_flakes *flakes, size_t first, tg_flake *out, size_t count,
                            size_t stride);
TG_API size_t tg_flakes_evidence(const tg_flakes *flakes, size_t flake, size_t first, tg_evidence *out,
                                 size_t count, size_t stride);
TG_API uint64_t tg_flakes_malformed_lines(const tg_flakes *flakes);
TG_API tg_status tg_flakes_render(const tg_flakes *flakes, const tg_quarantine *quarantine, tg_format format,
                                  tg_text **text, tg_error **error);
TG_API void tg_flakes_free(tg_flakes *flakes);
#ifdef __cplusplus
}
#endif
#endif
#ifndef TRUEGREEN_KUBE_H
#define TRUEGREEN_KUBE_H
#ifdef __cplusplus
extern "C" {
#endif
TG_API tg_status tg_kube_apply_check(tg_findings **findings, const tg_options *options, tg_cancel *cancel,
                                     tg_error **error);
TG_API tg_status tg_kube_converge_check(tg_findings **findings, tg_str target, const tg_options *options,
                                        tg_cancel *cancel, tg_error **error);
TG_API tg_status tg_kube_apply_checker_new(tg_checker **checker, const tg_options *options, tg_error **error);
TG_API tg_status tg_kube_converge_checker_new(tg_checker **checker, tg_str api_version, tg_str kind,
                                              tg_str name, const tg_options *options, tg_error **error);
typedef struct tg_kube_cluster tg_kube_cluster;
TG_API tg_status tg_kube_cluster_open(tg_kube_cluster **cluster, const tg_options *options, tg_cancel *cancel,
                                      tg_error **error);
TG_API tg_status tg_kube_cluster_answer(tg_kube_cluster *cluster, tg_checker *checker, tg_error **error);
TG_API tg_status tg_kube_cluster_finish(tg_kube_cluster *cluster, const tg_checker *checker,
                                        tg_findings **findings, tg_error **error);
TG_API void tg_kube_cluster_free(tg_kube_cluster *cluster);
#ifdef __cplusplus
}
#endif
#endif
#ifndef TRUEGREEN_SNAPSHOT_H
#define TRUEGREEN_SNAPSHOT_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tg_state_item {
    tg_str name;
    tg_str value;
} tg_state_item;
typedef struct tg_snapshot tg_snapshot;
TG_API tg_status tg_snapshot_take(tg_snapshot **snapshot, const tg_snapshot *earlier,
                                  const tg_options *options, tg_cancel *cancel, tg_error **error);
TG_API tg_status tg_snapshot_supply(tg_snapshot *snapshot, tg_str domain, const tg_state_item *items,
                                    size_t count, size_t stride, tg_str failure, tg_error **error);
TG_API tg_status tg_snapshot_save(tg_findings **findings, const tg_snapshot *snapshot, tg_str name,
                                  const tg_options *options, tg_error **error);
TG_API tg_status tg_snapshot_load(tg_snapshot **snapshot, tg_str name_or_file, const tg_options *options,
                                  tg_error **error);
TG_API tg_status tg_snapshot_diff(tg_findings **findings, const tg_snapshot *before, const tg_snapshot *after,
                                  const tg_options *options, tg_error **error);
TG_API tg_status tg_snapshot_list(tg_findings **findings, const tg_options *options, tg_error **error);
TG_API tg_status tg_snapshot_delete(tg_str name, const tg_options *options, tg_error **error);
TG_API void tg_snapshot_free(tg_snapshot *snapshot);
TG_API tg_status tg_guard_run(tg_findings **findings, const tg_str *command, size_t count,
                              const tg_options *options, tg_cancel *cancel, tg_error **error);
typedef struct tg_guard tg_guard;
typedef enum tg_span_kind { TG_SPAN_TEST = 0, TG_SPAN_FIXTURE = 1 } tg_span_kind;
TG_API tg_status tg_guard_open(tg_guard **guard, const tg_options *options, tg_cancel *cancel,
                               tg_error **error);
TG_API tg_str tg_guard_marker(const tg_guard *guard);
TG_API tg_status tg_guard_supply(tg_guard *guard, tg_str domain, const tg_state_item *items, size_t count,
                                 size_t stride, tg_str failure, tg_error **error);
TG_API tg_status tg_guard_begin(tg_guard *guard, tg_span_kind kind, tg_str name, uint64_t parent,
                                const tg_str *modifies, size_t count, tg_str reason, uint64_t *span,
                                tg_error **error);
TG_API tg_status tg_guard_hold(tg_guard *guard, uint64_t span, tg_error **error);
TG_API tg_status tg_guard_resume(tg_guard *guard, uint64_t span, uint64_t parent, tg_error **error);
TG_API tg_status tg_guard_end(tg_guard *guard, uint64_t span, tg_findings **findings, tg_error **error);
TG_API tg_status tg_guard_finish(tg_guard *guard, tg_cancel *cancel, tg_findings **findings,
                                 tg_error **error);
TG_API void tg_guard_free(tg_guard *guard);
#ifdef __cplusplus
}
#endif
#endif
#endif
