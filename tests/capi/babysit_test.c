#include "support.h"

static void a_task_is_saved_and_continued(void **state) {
    tg_options *options = NULL;
    tg_babysitter *babysitter = NULL;
    tg_text *saved = NULL;
    tg_findings *findings = NULL;
    (void)state;
    assert_ok(tg_options_new, &options);
    assert_fails(TG_ERROR_ARGUMENT, "'pr' and 'issue'", tg_babysitter_open, &babysitter, options, S(""));
    assert_ok(tg_options_set_int, options, S("pr"), 7);
    assert_ok(tg_babysitter_open, &babysitter, options, S(""));
    assert_fails(TG_ERROR_ARGUMENT, "has not asked", tg_babysitter_fixed, babysitter, S(""));
    assert_ok(tg_babysitter_save, babysitter, &saved);
    tg_babysitter_free(babysitter);

    assert_ok(tg_options_set_int, options, S("pr"), 8);
    assert_fails(TG_ERROR_ARGUMENT, "is for pull request 7", tg_babysitter_open, &babysitter, options,
                 tg_text_view(saved));
    assert_fails(TG_ERROR_FORMAT, "not JSON", tg_babysitter_open, &babysitter, NULL, S("{"));
    assert_ok(tg_babysitter_open, &babysitter, NULL, tg_text_view(saved));
    assert_ok(tg_babysitter_findings, babysitter, &findings);
    assert_int_equal(tg_findings_verdict(findings), TG_VERDICT_WAITING);
    assert_text(tg_findings_field(findings, S("state")), "MRCI");
    tg_findings_free(findings);
    tg_babysitter_free(babysitter);
    tg_text_free(saved);
    tg_options_free(options);
}

static void metrics_add_up_and_are_in_seconds(void **state) {
    const tg_counter counters[] = {{S("ci_wait_milliseconds_sum"), 1500}, {S("ci_wait_milliseconds_sum"), 5}};
    tg_text *text = NULL;
    (void)state;
    assert_ok(tg_babysitter_metrics, counters, 2, sizeof *counters, &text);
    assert_text(tg_text_view(text), "# TYPE truegreen_babysit_ci_wait_seconds summary\n"
                                    "truegreen_babysit_ci_wait_seconds_sum 1.505\n");
    tg_text_free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(a_task_is_saved_and_continued),
                                       cmocka_unit_test(metrics_add_up_and_are_in_seconds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
