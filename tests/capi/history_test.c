#include "support.h"

enum { CALLS = 7 };

typedef struct history {
    tg_history_kind kind;
    tg_history_call calls[CALLS];
    int64_t read[CALLS][CALLS];
} history;

static tg_verdict verdict_of(tg_history_kind kind, const tg_history_call *calls, size_t count,
                             const char *finding_kind) {
    tg_findings *findings = NULL;
    tg_finding first = {0};
    assert_ok(tg_history_check, &findings, kind, calls, count, sizeof *calls);
    tg_findings_get(findings, 0, &first, 1, sizeof first);
    if (finding_kind)
        assert_text(first.kind, finding_kind);
    const tg_verdict verdict = tg_findings_verdict(findings);
    tg_findings_free(findings);
    return verdict;
}

static size_t visible(const history *made, const tg_history_call *read, size_t size) {
    const size_t limit = made->kind == TG_HISTORY_REGISTER ? 1 : read->limit;
    return limit != 0 && limit < size ? limit : size;
}

/* The definition: tries every order that real time allows. */
static bool can_be_ordered(const history *made, unsigned left, int64_t *log, size_t size) {
    bool finished = true;
    for (int i = 0; i < CALLS; ++i) {
        const tg_history_call *call = &made->calls[i];
        bool may_be_next = left >> i & 1;
        finished &= !may_be_next || call->ended == TG_NEVER_ENDED;
        for (int j = 0; j < CALLS; ++j)
            may_be_next &= !(left >> j & 1) || made->calls[j].ended >= call->started;
        if (!may_be_next)
            continue;
        const size_t count = visible(made, call, size);
        log[size] = call->written;
        if (!call->is_write &&
            (count != call->read_count || memcmp(call->read, log + size - count, count * sizeof *log) != 0))
            continue;
        if (can_be_ordered(made, left & ~(1u << i), log, size + call->is_write))
            return true;
    }
    return finished;
}

static int64_t below(uint64_t *state, int64_t bound) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(*state >> 33) % bound;
}

/* A true run, with times that are often wrong for it and now and then a value changed or left out. */
static void make_history(history *made, uint64_t *random) {
    int64_t log[CALLS];
    size_t size = 0;
    for (int i = 0; i < CALLS; ++i) {
        tg_history_call *call = &made->calls[i];
        const bool is_final = i == CALLS - 1;
        *call =
            (tg_history_call){.read = made->read[i], .written = i, .is_write = !is_final && below(random, 2)};
        call->started = is_final ? 100 : i + below(random, 7);
        call->ended =
            call->is_write && below(random, 8) == 0 ? TG_NEVER_ENDED : call->started + below(random, 6);
        call->limit = is_final ? 0 : (size_t)below(random, 4);
        if (call->is_write) {
            if (below(random, 12) != 0)
                log[size++] = i;
            continue;
        }
        call->read_count = visible(made, call, size);
        memcpy(made->read[i], log + size - call->read_count, call->read_count * sizeof *log);
        if (call->read_count > 0 && below(random, 10) == 0)
            made->read[i][below(random, (int64_t)call->read_count)] = below(random, CALLS);
        if (call->read_count > 0 && below(random, 20) == 0)
            --call->read_count;
    }
}

static void verdicts_agree_with_a_search_of_every_order(void **state) {
    uint64_t random = 1;
    (void)state;
    for (tg_history_kind kind = TG_HISTORY_LOG; kind <= TG_HISTORY_REGISTER; ++kind) {
        int linearizable = 0;
        for (int round = 0; round < 10000; ++round) {
            history made = {.kind = kind};
            int64_t log[CALLS + 1];
            make_history(&made, &random);
            const bool expected = can_be_ordered(&made, (1u << CALLS) - 1, log, 0);
            assert_int_equal(verdict_of(kind, made.calls, CALLS, NULL),
                             expected ? TG_VERDICT_GREEN : TG_VERDICT_RED);
            linearizable += expected;
        }
        assert_in_range(linearizable, 2000, 8000);
    }
}

static void a_late_commit_is_told_from_a_stale_read(void **state) {
    const int64_t both[] = {1, 2};
    tg_history_call calls[] = {
        {.started = 0, .ended = 10, .written = 1, .is_write = true},
        {.started = 1, .ended = 2, .written = 2, .is_write = true},
        {.started = 5, .ended = 6, .read = both + 1, .read_count = 1},
        {.started = 20, .ended = 21, .read = both, .read_count = 2},
    };
    (void)state;
    assert_int_equal(verdict_of(TG_HISTORY_LOG, calls, 4, "late-append"), TG_VERDICT_RED);
    calls[0].ended = 4;
    assert_int_equal(verdict_of(TG_HISTORY_LOG, calls, 4, "stale-read"), TG_VERDICT_RED);
}

static void a_history_that_cannot_be_judged_is_refused(void **state) {
    const tg_history_call calls[] = {
        {.ended = 1, .is_write = true}, {.ended = 1, .is_write = true}, {.started = 1}};
    const size_t stride = sizeof *calls;
    tg_findings *findings = NULL;
    (void)state;
    assert_fails(TG_ERROR_ARGUMENT, "written twice", tg_history_check, &findings, TG_HISTORY_REGISTER, calls,
                 2, stride);
    assert_fails(TG_ERROR_ARGUMENT, "whole log", tg_history_check, &findings, TG_HISTORY_LOG, calls, 1,
                 stride);
    assert_fails(TG_ERROR_ARGUMENT, "whole log", tg_history_check, &findings, TG_HISTORY_LOG, NULL, 0,
                 stride);
    assert_fails(TG_ERROR_ARGUMENT, "ends before", tg_history_check, &findings, TG_HISTORY_LOG, calls + 2, 1,
                 stride);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_agree_with_a_search_of_every_order),
        cmocka_unit_test(a_late_commit_is_told_from_a_stale_read),
        cmocka_unit_test(a_history_that_cannot_be_judged_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
