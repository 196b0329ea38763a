#include "support.h"

#include <pthread.h>
#include <signal.h>

static const char failing[] = "<testsuite name='s'><testcase classname='p' name='bad'><failure/></testcase>"
                              "<testcase classname='p' name='good'/></testsuite>";

static tg_findings *run_shell(const char *script, tg_cancel *cancel) {
    const tg_str command[] = {S("sh"), S("-c"), S(script)};
    tg_findings *findings = NULL;
    assert_ok(tg_run, &findings, command, 3, NULL, cancel);
    return findings;
}

/* Checks the verdict and the worst finding, and frees the findings. */
static void assert_judged(tg_findings *findings, tg_verdict verdict, const char *kind) {
    tg_finding worst = {0};
    tg_findings_get(findings, 0, &worst, 1, sizeof worst);
    assert_text(worst.kind, kind);
    assert_int_equal(tg_findings_verdict(findings), verdict);
    tg_findings_free(findings);
}

static tg_findings *judge_file(tg_gate *gate, const char *text, int exit_code) {
    const tg_str path = S("../report.xml");
    tg_report *report = NULL;
    tg_findings *findings = NULL;
    write_text_file(path.data, text);
    assert_ok(tg_report_read, &report, &path, 1, NULL, NULL);
    assert_ok(tg_gate_judge, gate, report, exit_code, &findings);
    tg_findings *again = NULL;
    assert_fails(TG_ERROR_ARGUMENT, "one run", tg_gate_judge, gate, report, exit_code, &again);
    tg_report_free(report);
    tg_gate_free(gate);
    return findings;
}

static tg_gate *open_gate(void) {
    tg_gate *gate = NULL;
    assert_ok(tg_gate_open, &gate, NULL, NULL);
    return gate;
}

static void a_command_is_run_and_judged(void **state) {
    const tg_str missing = S("no-such-program");
    tg_findings *findings = NULL;
    (void)state;
    assert_judged(run_shell("echo 1..1; echo ok 1", NULL), TG_VERDICT_GREEN, "");
    assert_judged(run_shell("echo 1..1; echo not ok 1", NULL), TG_VERDICT_RED, "failed");
    assert_judged(run_shell("echo 1..2; echo ok 1", NULL), TG_VERDICT_RED, "incomplete");
    assert_fails(TG_ERROR_NOT_FOUND, "no-such-program", tg_run, &findings, &missing, 1, NULL, NULL);
    assert_null(findings);
}

static void the_quarantine_excuses_a_failure_but_not_an_exit_status(void **state) {
    bool excused = true;
    tg_gate *gate = open_gate();
    (void)state;
    assert_ok(tg_gate_excuses, gate, S("p"), S("bad"), &excused);
    assert_false(excused);
    assert_judged(judge_file(gate, failing, 0), TG_VERDICT_RED, "failed");

    assert_int_equal(mkdir(".truegreen", 0700), 0);
    write_text_file(".truegreen/flaky-tests.json",
                    "{\"version\":1,\"tests\":[{\"package\":\"p\",\"test\":\"bad\"}]}");
    gate = open_gate();
    assert_ok(tg_gate_excuses, gate, S("p"), S("bad"), &excused);
    assert_true(excused);
    assert_judged(judge_file(gate, failing, 0), TG_VERDICT_GREEN, "broken");
    assert_judged(judge_file(open_gate(), failing, 1), TG_VERDICT_RED, "unconfirmed");
}

static void a_change_after_opening_is_noticed(void **state) {
    tg_gate *gate = open_gate();
    (void)state;
    write_text_file("code.c", "edited");
    assert_judged(judge_file(gate, "1..1\nok 1\n", 0), TG_VERDICT_GREEN, "code-changed");
}

static void a_lost_exit_status_is_unjudged(void **state) {
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    tg_findings *findings = run_shell("echo 1..1; echo ok 1", NULL);
    signal(SIGCHLD, SIG_DFL);
    assert_judged(findings, TG_VERDICT_UNJUDGED, "unjudged");
}

static void *cancel_after_output(void *cancel) {
    while (tg_cancel_progress(cancel) == 0)
        sched_yield();
    tg_cancel_request(cancel, 0);
    return NULL;
}

static void another_thread_can_watch_and_cancel(void **state) {
    tg_cancel *cancel = NULL;
    pthread_t watcher;
    (void)state;
    assert_ok(tg_cancel_new, &cancel);
    assert_int_equal(pthread_create(&watcher, NULL, cancel_after_output, cancel), 0);
    tg_findings *findings = run_shell("echo 1..1; echo ok 1; sleep 200", cancel);
    pthread_join(watcher, NULL);
    tg_cancel_free(cancel);
    assert_judged(findings, TG_VERDICT_UNJUDGED, "unjudged");
}

static void a_fingerprint_follows_the_code(void **state) {
    tg_fingerprint *before = NULL;
    tg_fingerprint *after = NULL;
    (void)state;
    assert_ok(tg_fingerprint_take, &before, NULL, 0, NULL, NULL);
    write_text_file("code.c", "edited");
    assert_ok(tg_fingerprint_take, &after, NULL, 0, NULL, NULL);
    assert_int_equal(tg_fingerprint_of(before, S("")).size, 32);
    assert_memory_not_equal(tg_fingerprint_of(before, S("")).data, tg_fingerprint_of(after, S("")).data, 32);
    assert_memory_not_equal(tg_fingerprint_tree(before).data, tg_fingerprint_tree(after).data, 32);
    tg_fingerprint_free(before);
    tg_fingerprint_free(after);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_command_is_run_and_judged),
        scratch_test(the_quarantine_excuses_a_failure_but_not_an_exit_status),
        scratch_test(a_change_after_opening_is_noticed),
        scratch_test(a_lost_exit_status_is_unjudged),
        scratch_test(another_thread_can_watch_and_cancel),
        scratch_test(a_fingerprint_follows_the_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
