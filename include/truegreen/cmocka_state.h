/* The state guard for cmocka. Optional: include it in the file that holds main.
 *
 *     const struct CMUnitTest tests[] = {tg_cmocka_guarded_test(reads_the_settings)};
 *     tg_cmocka_state_open(NULL);
 *     return tg_cmocka_state_finish(cmocka_run_group_tests(tests, NULL, NULL));
 *
 * These functions serve one thread. Each prints what it finds to standard error, and returns zero if all is
 * well.
 */
#ifndef TRUEGREEN_CMOCKA_STATE_H
#define TRUEGREEN_CMOCKA_STATE_H

#include <stdio.h>
#include <stdlib.h>

#include <truegreen/snapshot.h>

#if !defined(__cplusplus) && (!defined(_POSIX_C_SOURCE) || _POSIX_C_SOURCE < 200112L)
int setenv(const char *name, const char *value, int overwrite);
#endif

typedef struct tg_cmocka_state {
    tg_guard *guard; /* for fixtures and domains of your own */
    uint64_t span;   /* of the test that is running */
    tg_error *error;
} tg_cmocka_state;

static inline tg_cmocka_state *tg_cmocka_state_get(void) {
    static tg_cmocka_state state;
    return &state;
}

/* Prints and frees the outcome of a call. */
static inline int tg_cmocka_state_report(tg_status status, tg_findings *findings) {
    tg_cmocka_state *state = tg_cmocka_state_get();
    const bool failed = status != TG_OK || (findings && tg_findings_exit_code(findings) != TG_EXIT_GREEN);
    const tg_str report = tg_findings_field(findings, tg_cstr("report"));
    if (status != TG_OK)
        fprintf(stderr, "truegreen: %s\n", tg_error_message(state->error));
    else if (tg_findings_count(findings) > 0)
        fwrite(report.data, 1, report.size, stderr);
    tg_error_free(state->error);
    state->error = NULL;
    tg_findings_free(findings);
    return failed ? -1 : 0;
}

/* Takes the first snapshot. If it fails, so does every guarded test. */
static inline int tg_cmocka_state_open(const tg_options *options) {
    tg_cmocka_state *state = tg_cmocka_state_get();
    const tg_status status = tg_guard_open(&state->guard, options, NULL, &state->error);
    if (status == TG_OK)
        setenv(tg_guard_marker(state->guard).data, "1", 1);
    return tg_cmocka_state_report(status, NULL);
}

/* For a set-up function of your own. `modifies`, which is one pattern, and `reason` may be NULL. */
static inline int tg_cmocka_state_begin(const char *test, const char *modifies, const char *reason) {
    tg_cmocka_state *state = tg_cmocka_state_get();
    const tg_str pattern = tg_cstr(modifies);
    return tg_cmocka_state_report(tg_guard_begin(state->guard, TG_SPAN_TEST, tg_cstr(test), 0, &pattern,
                                                 modifies ? 1 : 0, tg_cstr(reason), &state->span,
                                                 &state->error),
                                  NULL);
}

/* The initial state must be the test's name. cmocka replaces it with the group's state, unless that is NULL.
 */
static inline int tg_cmocka_state_setup(void **test) {
    return tg_cmocka_state_begin((const char *)*test, NULL, NULL);
}

static inline int tg_cmocka_state_teardown(void **unused) {
    tg_cmocka_state *state = tg_cmocka_state_get();
    tg_findings *findings = NULL;
    const tg_status status = tg_guard_end(state->guard, state->span, &findings, &state->error);
    (void)unused;
    return tg_cmocka_state_report(status, findings);
}

#define tg_cmocka_guarded_test(test)                                                                         \
    { #test, test, tg_cmocka_state_setup, tg_cmocka_state_teardown, (void *)#test }

/* Makes the closing check, and returns an exit status. It is no group tear-down, as cmocka ignores their
 * failures. */
static inline int tg_cmocka_state_finish(int failures) {
    tg_cmocka_state *state = tg_cmocka_state_get();
    tg_findings *findings = NULL;
    const tg_status status = tg_guard_finish(state->guard, NULL, &findings, &state->error);
    tg_guard_free(state->guard);
    state->guard = NULL;
    return tg_cmocka_state_report(status, findings) != 0 || failures != 0;
}

#endif
