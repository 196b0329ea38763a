/* What only an older kernel, or a lowered limit, can show. They run only inside the guest. */
#include <fcntl.h>
#include <time.h>

#include "../capi/support.h"

static tg_options *watch_tree(void) {
    tg_options *options = NULL;
    assert_int_equal(mkdir("tree", 0755), 0);
    assert_ok(tg_options_new, &options);
    assert_ok(tg_options_add_text, options, S("domain"), S("files"));
    assert_ok(tg_options_add_text, options, S("path"), S("tree"));
    assert_ok(tg_options_set_bool, options, S("quick"), true);
    return options;
}

static struct timespec overwrite(int file, const char *byte) {
    struct stat info;
    assert_true(pwrite(file, byte, 1, 0) == 1 && fstat(file, &info) == 0);
    return info.st_ctim;
}

static void two_writes_in_one_tick(void **state) {
    tg_options *options = watch_tree();
    const int file = open("tree/file", O_CREAT | O_WRONLY, 0644);
    const struct timespec several_ticks = {0, 50000000};
    (void)state;
    for (int tries = 0, collisions = 0; collisions < 3; ++tries) {
        tg_snapshot *before = NULL, *after = NULL;
        tg_findings *findings = NULL;
        assert_true(tries < 20000);
        const struct timespec first = overwrite(file, "a");
        assert_ok(tg_snapshot_take, &before, NULL, options, NULL);
        const struct timespec second = overwrite(file, "b");
        if (first.tv_sec == second.tv_sec && first.tv_nsec == second.tv_nsec) {
            ++collisions;
            nanosleep(&several_ticks, NULL);
            assert_ok(tg_snapshot_take, &after, before, options, NULL);
            assert_ok(tg_snapshot_diff, &findings, before, after, options);
            assert_int_equal(tg_findings_verdict(findings), TG_VERDICT_RED);
        }
        tg_findings_free(findings);
        tg_snapshot_free(before);
        tg_snapshot_free(after);
    }
    close(file);
    tg_options_free(options);
}

static void past_the_watch_limit(void **state) {
    tg_options *options = watch_tree();
    tg_guard *guard = NULL;
    tg_findings *findings = NULL;
    uint64_t span = 0;
    (void)state;
    write_text_file("/proc/sys/fs/inotify/max_user_watches", "1");
    assert_ok(tg_guard_open, &guard, options, NULL);
    assert_ok(tg_guard_begin, guard, TG_SPAN_TEST, S("writer"), 0, NULL, 0, S(""), &span);
    write_text_file("tree/file", "");
    assert_ok(tg_guard_end, guard, span, &findings);
    assert_int_equal(tg_findings_verdict(findings), TG_VERDICT_RED);
    tg_findings_free(findings);
    tg_guard_free(guard);
    tg_options_free(options);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(two_writes_in_one_tick),
                                       scratch_test(past_the_watch_limit)};
    return access("/payload/probe.deb", F_OK) != 0 ? 2 : cmocka_run_group_tests(tests, NULL, NULL);
}
