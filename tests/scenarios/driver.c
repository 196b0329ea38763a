/* Carries out scenarios through the C API. See README.md. */
#include <stdio.h>
#include <stdlib.h>

#include <truegreen/truegreen.h>

#define TEXT(str) (int)(str).size, (str).data ? (str).data : ""

static tg_options *options;
static tg_str words[16];
static size_t word_count;

static bool is(const char *operation) {
    return strcmp(words[0].data, operation) == 0;
}

static int number(tg_str word) {
    return (int)strtol(word.data, NULL, 10);
}

static tg_status feed_file(tg_report **report) {
    tg_report_reader *reader = NULL;
    FILE *file = fopen(words[1].data, "r");
    tg_status status = file ? tg_report_reader_new(&reader, options, NULL) : TG_ERROR_NOT_FOUND;
    char piece[7];
    for (tg_str bytes = {piece, 0}; !status && (bytes.size = fread(piece, 1, sizeof piece, file));)
        status = tg_report_reader_feed(reader, bytes, NULL);
    if (!status)
        status = tg_report_reader_finish(reader, report, NULL);
    tg_report_reader_free(reader);
    if (file)
        fclose(file);
    return status;
}

static tg_status report_step(void) {
    tg_report *report = NULL;
    const tg_status status =
        is("feed") ? feed_file(&report) : tg_report_read(&report, &words[1], 1, options, NULL, NULL);
    tg_counts counts;
    tg_test test;
    tg_attempt last;
    tg_report_counts(report, &counts, sizeof counts);
    if (!status)
        printf("%zu %zu %zu %zu %zu", counts.passed, counts.failed, counts.skipped, counts.flaky,
               tg_report_problem_count(report));
    for (size_t i = 0; tg_report_tests(report, i, &test, 1, sizeof test); ++i) {
        tg_report_attempts(report, i, test.attempt_count - 1, &last, 1, sizeof last);
        printf(";%.*s %.*s %d %zu %zu", TEXT(test.package), TEXT(test.name), test.outcome, test.attempt_count,
               last.subtest_count);
    }
    tg_report_free(report);
    return status;
}

static tg_status print_journal(const tg_journal *journal) {
    tg_observations *observations = NULL;
    tg_flakes *flakes = NULL;
    const tg_status status = is("load") ? tg_journal_load(journal, NULL, &observations, NULL)
                                        : tg_journal_detect(journal, &flakes, NULL);
    tg_observation observation;
    tg_flake flake;
    tg_evidence evidence;
    for (size_t i = 0; tg_observations_get(observations, i, &observation, 1, sizeof observation); ++i)
        printf("%s%.*s %d", i ? ";" : "", TEXT(observation.test), observation.outcome);
    for (size_t i = 0; tg_flakes_get(flakes, i, &flake, 1, sizeof flake); ++i) {
        tg_flakes_evidence(flakes, i, 0, &evidence, 1, sizeof evidence);
        printf("%s%.*s %.*s %d %d %.*s %.*s", i ? ";" : "", TEXT(flake.package), TEXT(flake.test),
               (int)flake.passes, (int)flake.fails, TEXT(evidence.fingerprint), TEXT(evidence.sources[0]));
    }
    tg_observations_free(observations);
    tg_flakes_free(flakes);
    return status;
}

static tg_status journal_step(void) {
    tg_journal *journal = NULL;
    tg_journal_totals totals = {0};
    tg_status status = tg_journal_open(&journal, options, NULL);
    if (status)
        return status;
    if (is("load") || is("flakes")) {
        status = print_journal(journal);
    } else if (is("record")) {
        const tg_observation one = {.package = words[1],
                                    .test = words[2],
                                    .fingerprint = words[3],
                                    .outcome = (tg_outcome)number(words[4])};
        status = tg_journal_record(journal, &one, 1, sizeof one, NULL);
        fputs(status ? "" : "ok", stdout);
    } else {
        if (is("import"))
            status = tg_journal_import(journal, words[1], NULL, &totals, sizeof totals, NULL);
        else if (is("export"))
            status = tg_journal_export(journal, options, words[1], NULL, &totals, sizeof totals, NULL);
        else
            status = tg_journal_compact(journal, NULL, &totals, sizeof totals, NULL);
        if (!status)
            printf("%d", (int)totals.observations);
    }
    tg_journal_free(journal);
    return status;
}

static tg_status quarantine_step(void) {
    tg_quarantine *quarantine = NULL;
    tg_status status = tg_quarantine_open(&quarantine, options, NULL);
    const tg_quarantine_entry entry = {.package = words[1], .test = words[2]};
    tg_blocked blocked;
    size_t changed = 0;
    if (status)
        return status;
    if (is("contains")) {
        printf("%d", tg_quarantine_contains(quarantine, words[1], words[2], NULL, 0));
    } else if (is("blocked")) {
        for (size_t i = 0; tg_quarantine_blocked(quarantine, i, &blocked, 1, sizeof blocked); ++i) {
            printf("%s%.*s", i ? ";" : "", TEXT(blocked.package));
            for (size_t test = 0; test < blocked.test_count; ++test)
                printf(" %.*s", TEXT(blocked.tests[test]));
        }
    } else {
        status = is("quarantine-add") ? tg_quarantine_add(quarantine, &entry, 1, sizeof entry, &changed, NULL)
                                      : tg_quarantine_remove(quarantine, words[1], words[2], &changed, NULL);
        if (!status)
            status = tg_quarantine_save(quarantine, tg_cstr(""), NULL);
        if (!status)
            printf("%zu", changed);
    }
    tg_quarantine_free(quarantine);
    return status;
}

static tg_status gate_step(void) {
    tg_findings *findings = NULL;
    tg_report *report = NULL;
    tg_gate *gate = NULL;
    tg_finding finding;
    tg_status status = is("run") ? tg_run(&findings, &words[1], word_count - 1, options, NULL, NULL)
                                 : tg_gate_open(&gate, options, NULL, NULL);
    if (gate)
        status = tg_report_read(&report, &words[2], 1, options, NULL, NULL);
    if (report)
        status = tg_gate_judge(gate, report, number(words[1]), &findings, NULL);
    if (!status)
        printf("%d", tg_findings_verdict(findings));
    for (size_t i = 0; tg_findings_get(findings, i, &finding, 1, sizeof finding); ++i)
        printf(";%.*s %.*s", TEXT(finding.kind), TEXT(finding.subject));
    tg_findings_free(findings);
    tg_report_free(report);
    tg_gate_free(gate);
    return status;
}

static tg_status step(void) {
    if (is("parse") || is("feed"))
        return report_step();
    if (is("gate") || is("run"))
        return gate_step();
    if (is("quarantine-add") || is("quarantine-remove") || is("contains") || is("blocked"))
        return quarantine_step();
    if (is("option")) {
        const tg_status status = tg_options_parse(options, words[1], words[2], NULL);
        fputs(status ? "" : "ok", stdout);
        return status;
    }
    if (is("fingerprint")) {
        tg_fingerprint *fingerprint = NULL;
        const tg_status status = tg_fingerprint_take(&fingerprint, NULL, 0, options, NULL, NULL);
        printf("%.*s", TEXT(tg_fingerprint_of(fingerprint, tg_cstr(""))));
        tg_fingerprint_free(fingerprint);
        return status;
    }
    return journal_step();
}

int main(void) {
    char line[4096];
    if (tg_options_new(&options, NULL))
        return 1;
    while (fgets(line, sizeof line, stdin)) {
        word_count = 0;
        for (char *word = strtok(line, "\t\n"); word && word_count < 16; word = strtok(NULL, "\t\n"))
            words[word_count++] = tg_cstr(word);
        const tg_status status = step();
        if (status)
            printf("error %d", status);
        puts("");
        fflush(stdout);
    }
    tg_options_free(options);
    return 0;
}
