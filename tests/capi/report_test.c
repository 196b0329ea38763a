#include "support.h"

static const char stream[] = "make: noise\n"
                             "=== RUN   TestA\n"
                             "=== RUN   TestA/<x>\n"
                             "    a_test.go:1: wanted \"1\" & ]]>\n"
                             "--- FAIL: TestA (0.25s)\n"
                             "    --- FAIL: TestA/<x> (0.12s)\n"
                             "=== RUN   TestA\n"
                             "--- PASS: TestA (0.50s)\n"
                             "FAIL\n"
                             "FAIL\tex/a\t0.8s\n"
                             "FAIL\tex/b [build failed]\n"
                             "<testsuite><testcase name='twin'/><testcase name='twin'/></testsuite>\n"
                             "1..1\n"
                             "ok 1 - later # SKIP\n";

static tg_report *read_in_pieces(tg_str bytes, size_t piece) {
    tg_report_reader *reader = NULL;
    tg_report *report = NULL;
    assert_ok(tg_report_reader_new, &reader, NULL);
    for (size_t at = 0; at < bytes.size; at += piece) {
        const tg_str part = {bytes.data + at, piece < bytes.size - at ? piece : bytes.size - at};
        assert_ok(tg_report_reader_feed, reader, part);
    }
    assert_ok(tg_report_reader_finish, reader, &report);
    tg_report_reader_free(reader);
    return report;
}

/* Frees `actual`. */
static void assert_same_report(tg_report *actual, const tg_report *expected) {
    tg_text *actual_json = NULL;
    tg_text *expected_json = NULL;
    assert_ok(tg_report_render, actual, TG_FORMAT_JSON, NULL, &actual_json);
    assert_ok(tg_report_render, expected, TG_FORMAT_JSON, NULL, &expected_json);
    assert_text(tg_text_view(actual_json), tg_text_view(expected_json).data);
    tg_text_free(actual_json);
    tg_text_free(expected_json);
    tg_report_free(actual);
}

static void getters_reach_every_level(void **state) {
    tg_report *report = read_in_pieces(S(stream), sizeof stream);
    tg_counts counts;
    tg_test tests[4];
    tg_attempt attempts[4];
    tg_subtest subtest;
    tg_problem problem;
    (void)state;

    tg_report_counts(report, &counts, sizeof counts);
    assert_true(counts.passed == 2 && counts.failed == 0 && counts.skipped == 1 && counts.flaky == 1);
    assert_int_equal(tg_report_tests(report, 0, tests, 4, sizeof *tests), 3);
    assert_text(tests[0].package, "ex/a");
    assert_text(tests[0].name, "TestA");
    assert_true(tests[0].flaky && tests[0].attempt_count == 2 && tests[0].seconds == 0.5);
    assert_true(tests[1].ambiguous && !tests[1].flaky);

    assert_int_equal(tg_report_attempts(report, 0, 0, attempts, 4, sizeof *attempts), 2);
    assert_true(attempts[0].outcome == TG_OUTCOME_FAIL && attempts[0].subtest_count == 1);
    assert_int_equal(tg_report_subtests(report, 0, 0, 0, &subtest, 1, sizeof subtest), 1);
    assert_text(subtest.name, "TestA/<x>");
    assert_text(subtest.detail, "    a_test.go:1: wanted \"1\" & ]]>");
    assert_int_equal(tg_report_problems(report, 0, &problem, 1, sizeof problem), 1);
    assert_text(problem.kind, "build_failed");
    assert_text(problem.package, "ex/b");

    assert_int_equal(tg_report_attempts(report, 3, 0, attempts, 4, sizeof *attempts), 0);
    assert_int_equal(tg_report_subtests(report, 0, 2, 0, &subtest, 1, sizeof subtest), 0);
    assert_int_equal(tg_report_subtests(NULL, 0, 0, 0, &subtest, 1, sizeof subtest), 0);
    tg_report_free(report);
}

static void files_and_pieces_of_any_size_agree(void **state) {
    const tg_str path = S("report.txt");
    tg_report *whole = NULL;
    (void)state;
    write_text_file(path.data, stream);
    assert_ok(tg_report_read, &whole, &path, 1, NULL, NULL);
    for (size_t piece = 1; piece < sizeof stream; ++piece)
        assert_same_report(read_in_pieces(S(stream), piece), whole);
    tg_report_free(whole);
}

static void across_files_only_go_retries(void **state) {
    const tg_str paths[] = {S("1.txt"), S("1.txt"), S("2.txt"), S("1.tap"), S("2.tap")};
    tg_report *report = NULL;
    tg_test tests[2];
    (void)state;
    write_text_file("1.txt", "=== RUN   TestA\n--- FAIL: TestA (0.50s)\nFAIL\nFAIL\tp\t0.5s\n");
    write_text_file("2.txt", "=== RUN   TestA\n--- PASS: TestA (0.50s)\nPASS\nok  \tp\t0.5s\n");
    write_text_file("1.tap", "1..1\nnot ok 1 - a\n");
    write_text_file("2.tap", "1..1\nok 1 - a\n");
    assert_ok(tg_report_read, &report, paths, 5, NULL, NULL);
    assert_int_equal(tg_report_tests(report, 0, tests, 2, sizeof *tests), 2);
    assert_true(tests[0].flaky && tests[0].attempt_count == 2);
    assert_true(tests[1].ambiguous && !tests[1].flaky && tests[1].outcome == TG_OUTCOME_FAIL);
    tg_report_free(report);
}

static void our_junit_reads_back_the_same(void **state) {
    tg_report *report = read_in_pieces(S(stream), sizeof stream);
    tg_text *junit = NULL;
    (void)state;
    assert_ok(tg_report_render, report, TG_FORMAT_JUNIT, NULL, &junit);
    assert_non_null(strstr(tg_text_view(junit).data, "<flakyFailure"));
    assert_same_report(read_in_pieces(tg_text_view(junit), 7), report);
    tg_text_free(junit);
    assert_fails(TG_ERROR_ARGUMENT, "JUnit", tg_report_render, report, TG_FORMAT_MARKDOWN, NULL, &junit);
    tg_report_free(report);
}

static void failures_have_their_statuses(void **state) {
    const tg_str path = S("report.txt");
    tg_report *report = NULL;
    tg_cancel *cancel = NULL;
    (void)state;
    assert_fails(TG_ERROR_ARGUMENT, "no report", tg_report_read, &report, NULL, 0, NULL, NULL);
    assert_fails(TG_ERROR_NOT_FOUND, "report.txt", tg_report_read, &report, &path, 1, NULL, NULL);
    write_text_file(path.data, "hello\n");
    assert_fails(TG_ERROR_FORMAT, "report.txt", tg_report_read, &report, &path, 1, NULL, NULL);
    assert_ok(tg_cancel_new, &cancel);
    tg_cancel_request(cancel, 0);
    assert_int_equal(tg_report_read(&report, &path, 1, NULL, cancel, NULL), TG_ERROR_CANCELLED);
    assert_null(report);
    tg_cancel_free(cancel);
}

static void a_reader_that_lost_a_piece_gives_no_report(void **state) {
    const tg_str lost = {NULL, 5};
    tg_report_reader *reader = NULL;
    tg_report *report = NULL;
    (void)state;
    assert_ok(tg_report_reader_new, &reader, NULL);
    assert_ok(tg_report_reader_feed, reader, S("1..1\nok 1\n"));
    assert_fails(TG_ERROR_ARGUMENT, "no data", tg_report_reader_feed, reader, lost);
    assert_fails(TG_ERROR_ARGUMENT, "finished or failed", tg_report_reader_finish, reader, &report);
    tg_report_reader_free(reader);

    assert_ok(tg_report_reader_new, &reader, NULL);
    assert_fails(TG_ERROR_FORMAT, "known format", tg_report_reader_finish, reader, &report);
    tg_report_reader_free(reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(getters_reach_every_level),
        scratch_test(files_and_pieces_of_any_size_agree),
        scratch_test(across_files_only_go_retries),
        cmocka_unit_test(our_junit_reads_back_the_same),
        scratch_test(failures_have_their_statuses),
        cmocka_unit_test(a_reader_that_lost_a_piece_gives_no_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
