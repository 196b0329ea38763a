/* The library inside a host that has threads, or forks. ./dev test --full also runs this under TSan. */
#include <pthread.h>
#include <sys/wait.h>

#include "../capi/support.h"
#include "main_calls.h"

enum { thread_count = 8, rounds = 3 };

static void *call_repeatedly(void *succeeded) {
    for (int round = 0; round < rounds; ++round)
        *(bool *)succeeded &= make_main_calls(".", "../cache");
    return NULL;
}

static int64_t recorded_passes(const tg_journal *journal) {
    tg_flakes *flakes = NULL;
    tg_flake flake;
    assert_ok(tg_journal_detect, journal, &flakes);
    assert_int_equal(tg_flakes_get(flakes, 0, &flake, 1, sizeof flake), 1);
    tg_flakes_free(flakes);
    return flake.passes;
}

/* This runs first, so that the threads also race through the library's once-only set-up. */
static void many_threads_work_in_one_workspace(void **state) {
    pthread_t threads[thread_count];
    bool succeeded[thread_count];
    tg_journal *journal = NULL;
    (void)state;
    for (int i = 0; i < thread_count; ++i) {
        succeeded[i] = true;
        assert_int_equal(pthread_create(&threads[i], NULL, call_repeatedly, &succeeded[i]), 0);
    }
    for (int i = 0; i < thread_count; ++i)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < thread_count; ++i)
        assert_true(succeeded[i]);
    assert_ok(tg_journal_open, &journal, NULL);
    assert_int_equal(recorded_passes(journal), thread_count * rounds);
    tg_journal_free(journal);
}

static void a_forked_child_opens_its_own_handles(void **state) {
    tg_journal *journal = NULL;
    int status = -1;
    (void)state;
    assert_true(make_main_calls(".", "../cache"));
    assert_ok(tg_journal_open, &journal, NULL);
    assert_int_equal(recorded_passes(journal), 1);

    const pid_t child = fork();
    if (child == 0)
        _exit(make_main_calls(".", "../cache") ? 0 : 1);
    const bool parent_succeeded = make_main_calls(".", "../cache");
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(parent_succeeded);
    assert_int_equal(recorded_passes(journal), 3);
    tg_journal_free(journal);
}

static void the_two_versions_agree(void **state) {
    const uint32_t number = tg_version_number();
    char text[32];
    (void)state;
    snprintf(text, sizeof text, "%u.%u.%u", number / 1000000, number / 1000 % 1000, number % 1000);
    assert_string_equal(text, tg_version());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(many_threads_work_in_one_workspace),
        scratch_test(a_forked_child_opens_its_own_handles),
        cmocka_unit_test(the_two_versions_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
