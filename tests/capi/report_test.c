#include "support.h"

static const char go_text[] = "=== RUN   TestA\n=== RUN   TestA/b\n    a_test.go:3: why\n"
                              "--- FAIL: TestA (1.50s)\n    --- FAIL: TestA/b (0.25s)\n"
                              "=== RUN   TestA\n--- PASS: TestA (0.50s)\nFAIL\nFAIL\tex/a\t2.0s\n"
                              "FAIL\tex/b [build failed]\n";

static tg_report *read_in_pieces(tg_str text, size_t piece) {
    tg_report_reader *reader = NULL;
    tg_report *report = NULL;
    assert_ok(tg_report_reader_new, &reader, NULL);
    for (size_t at = 0; at < text.size; at += piece) {
        const tg_str bytes = {text.data + at, text.size - at < piece ? text.size - at : piece};
        assert_ok(tg_report_reader_feed, reader, bytes);
    }
    assert_ok(tg_report_reader_finish, reader, &report);
    assert_fails(TG_ERROR_ARGUMENT, "finished", tg_report_reader_feed, reader, text);
    tg_report_reader_free(reader);
    return report;
}

static void assert_is_go_text(tg_report *report) {
    tg_test test;
    tg_attempt attempts[3];
    tg_subtest subtest;
    tg_problem problem;
    assert_int_equal(tg_report_tests(report, 0, &test, 1, sizeof test), tg_report_test_count(report));
    assert_text(test.package, "ex/a");
    assert_true(test.flaky);
    assert_int_equal(tg_report_attempts(report, 0, 0, attempts, 3, sizeof attempts[0]), 2);
    assert_int_equal(attempts[0].outcome, TG_OUTCOME_FAIL);
    assert_true(attempts[0].seconds == 1.5);
    assert_int_equal(tg_report_subtests(report, 0, 0, 0, &subtest, 1, sizeof subtest), 1);
    assert_text(subtest.name, "TestA/b");
    assert_int_equal(tg_report_problems(report, 0, &problem, 1, sizeof problem), 1);
    assert_text(problem.kind, "build_failed");
    assert_int_equal(tg_report_attempts(report, 1, 0, attempts, 3, sizeof attempts[0]), 0);
    tg_report_free(report);
}

static void pieces_of_any_size_and_files_read_the_same(void **state) {
    const tg_str twice[] = {S("report.txt"), S("report.txt")};
    tg_report *report = NULL;
    (void)state;
    for (size_t piece = 1; piece < sizeof go_text; piece += 13)
        assert_is_go_text(read_in_pieces(S(go_text), piece));
    write_text_file("report.txt", go_text);
    assert_ok(tg_report_read, &report, twice, 2, NULL, NULL);
    assert_is_go_text(report);
}

static void junit_that_we_write_reads_back_the_same(void **state) {
    tg_report *report = read_in_pieces(S(go_text), 64);
    tg_text *junit = NULL;
    (void)state;
    assert_ok(tg_report_render, report, TG_FORMAT_JUNIT, NULL, &junit);
    assert_is_go_text(read_in_pieces(tg_text_view(junit), 7));
    tg_text_free(junit);
    tg_report_free(report);
}

static void an_unusable_file_is_named(void **state) {
    const tg_str path = S("report.txt");
    tg_report *report = NULL;
    (void)state;
    assert_fails(TG_ERROR_NOT_FOUND, "report.txt", tg_report_read, &report, &path, 1, NULL, NULL);
    write_text_file("report.txt", "all fine\n");
    assert_fails(TG_ERROR_FORMAT, "report.txt", tg_report_read, &report, &path, 1, NULL, NULL);
    assert_null(report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(pieces_of_any_size_and_files_read_the_same),
        scratch_test(junit_that_we_write_reads_back_the_same),
        scratch_test(an_unusable_file_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
