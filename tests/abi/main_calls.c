#include "main_calls.h"

#include <stdio.h>

#define S(text) tg_cstr(text)

/* Both do nothing after a first problem, so that every path reaches the frees. */
#define TRY(function, ...)                                                                                   \
    do {                                                                                                     \
        tg_error *error = NULL;                                                                              \
        if (!self->problem[0] && (self->status = function(__VA_ARGS__, &error)) != TG_OK)                    \
            snprintf(self->problem, sizeof self->problem, "%s: %s", #function, tg_error_message(error));     \
        tg_error_free(error);                                                                                \
    } while (0)
#define EXPECT(condition, otherwise)                                                                         \
    do {                                                                                                     \
        if (!self->problem[0] && !(condition))                                                               \
            snprintf(self->problem, sizeof self->problem, "%s", otherwise);                                  \
    } while (0)

static const char failing_tap[] = "1..2\nok 1 adds\nnot ok 2 subtracts\n";

static bool equals(tg_str text, const char *expected) {
    return text.size == strlen(expected) && memcmp(text.data, expected, text.size) == 0;
}

static bool holds(const tg_text *text, const char *words) {
    return strstr(tg_text_view(text).data, words) != NULL;
}

static tg_options *new_options(attempt *self) {
    tg_options *options = NULL;
    TRY(tg_options_new, &options);
    TRY(tg_options_set_text, options, S("directory"), S(self->directory));
    TRY(tg_options_set_text, options, S("cache-dir"), S(self->cache));
    return options;
}

static void describe_options(attempt *self) {
    tg_option_info option;
    bool found = false;
    tg_options_free(new_options(self));
    for (size_t i = 0; !found && tg_option_info_get(i, &option, 1, sizeof option) == 1; ++i)
        found = equals(option.name, "retries") && option.type == TG_OPTION_INT;
    EXPECT(found, "no option is named retries");
    EXPECT(tg_version_number() >= TG_VERSION_NUMBER(0, 1, 0), "the version is too low");
}

static void detect_a_flake(attempt *self) {
    const tg_observation seen[] = {
        {.package = S("shop"), .test = S("TestPay"), .fingerprint = S("f1"), .outcome = TG_OUTCOME_PASS},
        {.package = S("shop"), .test = S("TestPay"), .fingerprint = S("f1"), .outcome = TG_OUTCOME_FAIL},
    };
    tg_options *options = new_options(self);
    tg_journal *journal = NULL;
    tg_flakes *flakes = NULL;
    tg_text *text = NULL;
    tg_flake flake;
    TRY(tg_journal_open, &journal, options);
    TRY(tg_journal_record, journal, seen, 2, sizeof *seen);
    TRY(tg_journal_compact, journal, NULL, NULL, 0);
    TRY(tg_journal_detect, journal, &flakes);
    EXPECT(tg_flakes_get(flakes, 0, &flake, 1, sizeof flake) == 1 && equals(flake.test, "TestPay") &&
               flake.fails > 0,
           "the flake was not detected");
    TRY(tg_flakes_render, flakes, NULL, TG_FORMAT_JSON, &text);
    EXPECT(holds(text, "TestPay"), "the flake was not rendered");
    tg_text_free(text);
    tg_flakes_free(flakes);
    tg_journal_free(journal);
    tg_options_free(options);
}

static void quarantine_a_test(attempt *self) {
    const tg_quarantine_entry entry = {.package = S("shop"), .test = S("TestPay"), .note = S("times out")};
    tg_options *options = new_options(self);
    tg_quarantine *edited = NULL;
    tg_quarantine *saved = NULL;
    tg_quarantine_entry found;
    TRY(tg_quarantine_edit, &edited, options);
    TRY(tg_quarantine_add, edited, &entry, 1, sizeof entry, NULL);
    TRY(tg_quarantine_save, edited, S(""));
    TRY(tg_quarantine_open, &saved, options);
    EXPECT(tg_quarantine_entries(saved, 0, &found, 1, sizeof found) == 1 && equals(found.note, "times out"),
           "the entry was not saved");
    tg_quarantine_free(saved);
    tg_quarantine_free(edited);
    tg_options_free(options);
}

static void judge_a_report(attempt *self) {
    tg_options *options = new_options(self);
    tg_report_reader *reader = NULL;
    tg_report *report = NULL;
    tg_gate *gate = NULL;
    tg_findings *findings = NULL;
    TRY(tg_gate_open, &gate, options, NULL);
    TRY(tg_report_reader_new, &reader, options);
    TRY(tg_report_reader_feed, reader, S(failing_tap));
    TRY(tg_report_reader_finish, reader, &report);
    EXPECT(tg_report_test_count(report) == 2, "a test was lost");
    TRY(tg_gate_judge, gate, report, 0, &findings);
    EXPECT(tg_findings_verdict(findings) == TG_VERDICT_RED, "a failed test was not red");
    tg_findings_free(findings);
    tg_gate_free(gate);
    tg_report_free(report);
    tg_report_reader_free(reader);
    tg_options_free(options);
}

static void run_a_failing_test(attempt *self) {
    const tg_str command[] = {S("printf"), S(failing_tap)};
    tg_options *options = new_options(self);
    tg_findings *findings = NULL;
    tg_text *text = NULL;
    TRY(tg_run, &findings, command, 2, options, NULL);
    EXPECT(tg_findings_verdict(findings) == TG_VERDICT_RED, "a failed test was not red");
    TRY(tg_findings_render, findings, TG_FORMAT_JSON, &text);
    EXPECT(holds(text, "subtracts"), "the failed test was not named");
    tg_text_free(text);
    tg_findings_free(findings);
    tg_options_free(options);
}

const main_call main_calls[] = {
    {"describe options", describe_options},     {"detect a flake", detect_a_flake},
    {"quarantine a test", quarantine_a_test},   {"judge a report", judge_a_report},
    {"run a failing test", run_a_failing_test}, {NULL, NULL},
};

bool make_main_calls(const char *directory, const char *cache) {
    for (const main_call *call = main_calls; call->name; ++call) {
        attempt self = {.directory = directory, .cache = cache};
        call->make(&self);
        if (self.problem[0]) {
            fprintf(stderr, "%s: %s\n", call->name, self.problem);
            return false;
        }
    }
    return true;
}
