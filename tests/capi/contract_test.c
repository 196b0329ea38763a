#include "../../docs/examples/contracts/c/memory_store.h"
#include "support.h"

/* The documented store, behind a harness that mishandles one call. */
typedef struct harness {
    memory_store store;
    const char *call;
    size_t lane;
    tg_reply_status status; /* TG_REPLY_OK acknowledges the call without doing it */
    bool in_every_lane;
} harness;

static void mishandle(void *context, tg_checker *checker, size_t lane, const tg_action *action) {
    harness *faulty = context;
    if (faulty->call && strcmp(action->name.data, faulty->call) == 0 &&
        (lane == faulty->lane || faulty->in_every_lane))
        tg_checker_reply(checker, lane, faulty->status, S("it is busy"), NULL, 0, 0, NULL);
    else
        perform(&faulty->store, checker, lane, action);
}

/* Checks one case, or all for NULL, and requires the verdict and the first finding's kind. */
static void expect(const char *contract, const char *only, harness faulty, tg_verdict verdict,
                   const char *kind) {
    tg_options *options = NULL;
    tg_checker *checker = NULL;
    tg_findings *findings = NULL;
    tg_finding first = {0};
    pthread_mutex_init(&faulty.store.mutex, NULL);
    assert_ok(tg_options_new, &options);
    if (only)
        assert_ok(tg_options_parse, options, S("case"), S(only));
    assert_ok(tg_contract_checker, &checker, S(contract), options);
    tg_options_free(options);
    assert_ok(tg_checker_run, checker, mishandle, &faulty, &findings);
    tg_findings_get(findings, 0, &first, 1, sizeof first);
    assert_text(first.kind, kind);
    assert_int_equal(tg_findings_verdict(findings), verdict);
    tg_findings_free(findings);
    tg_checker_free(checker);
    clear_store(&faulty.store);
}

static void the_store_in_memory_passes_but_for_what_it_has_no_hook_for(void **state) {
    (void)state;
    expect("step-store", NULL, (harness){0}, TG_VERDICT_GREEN, "not-checked");
    expect("session-store", NULL, (harness){0}, TG_VERDICT_GREEN, "not-checked");
}

static void a_write_that_is_acknowledged_and_dropped_is_caught(void **state) {
    (void)state;
    expect("step-store", "newest-n", (harness){.call = "append", .status = TG_REPLY_OK}, TG_VERDICT_RED,
           "missing-steps");
    expect("step-store", "concurrent-callers", (harness){.call = "append", .lane = 3, .status = TG_REPLY_OK},
           TG_VERDICT_RED, "lost-append");
    expect("session-store", "concurrent-callers", (harness){.call = "get", .lane = 3, .status = TG_REPLY_OK},
           TG_VERDICT_RED, "stale-read");
}

static void a_busy_store_may_turn_some_callers_away_but_not_all(void **state) {
    harness busy = {.call = "append", .lane = 3, .status = TG_REPLY_ERROR};
    (void)state;
    expect("step-store", "concurrent-callers", busy, TG_VERDICT_GREEN, "concurrent-errors");
    busy.in_every_lane = true;
    expect("step-store", "concurrent-callers", busy, TG_VERDICT_UNJUDGED, "unjudged");
}

static void a_harness_that_fails_leaves_the_store_unjudged(void **state) {
    (void)state;
    expect("step-store", NULL, (harness){.call = "reset", .status = TG_REPLY_ERROR}, TG_VERDICT_UNJUDGED,
           "unjudged");
    expect("step-store", NULL, (harness){.call = "ensure_session", .status = TG_REPLY_ERROR},
           TG_VERDICT_UNJUDGED, "unjudged");
    expect("step-store", "reopen", (harness){.call = "reopen", .status = TG_REPLY_ERROR}, TG_VERDICT_UNJUDGED,
           "unjudged");
    expect("session-store", NULL, (harness){.call = "exists", .status = TG_REPLY_UNSUPPORTED},
           TG_VERDICT_UNJUDGED, "unjudged");
    expect("session-store", NULL, (harness){.call = "get", .status = TG_REPLY_UNKNOWN}, TG_VERDICT_UNJUDGED,
           "unjudged");
}

static void cases_are_listed_and_unknown_names_refused(void **state) {
    tg_contract_case last;
    tg_checker *checker = NULL;
    tg_options *options = NULL;
    (void)state;
    assert_int_equal(tg_contract_cases(S("step-store"), tg_contract_case_count(S("step-store")) - 1, &last, 5,
                                       sizeof last),
                     1);
    assert_text(last.name, "concurrent-callers");
    assert_int_equal(tg_contract_case_count(S("queue")), 0);
    assert_fails(TG_ERROR_ARGUMENT, "step-store, session-store", tg_contract_checker, &checker, S("queue"),
                 NULL);
    assert_ok(tg_options_new, &options);
    assert_ok(tg_options_parse, options, S("case"), S("finalize"));
    assert_fails(TG_ERROR_ARGUMENT, "no case 'finalize'", tg_contract_checker, &checker, S("step-store"),
                 options);
    assert_ok(tg_options_parse, options, S("callers"), S("65"));
    assert_fails(TG_ERROR_ARGUMENT, "at most 64", tg_contract_checker, &checker, S("session-store"), options);
    tg_options_free(options);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_store_in_memory_passes_but_for_what_it_has_no_hook_for),
        scratch_test(a_write_that_is_acknowledged_and_dropped_is_caught),
        scratch_test(a_busy_store_may_turn_some_callers_away_but_not_all),
        scratch_test(a_harness_that_fails_leaves_the_store_unjudged),
        scratch_test(cases_are_listed_and_unknown_names_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
