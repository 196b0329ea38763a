/* What the C tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <truegreen/truegreen.h>

#include <cmocka.h>

#define S(text) tg_cstr(text)

/* Calls `function(arguments..., &error)` and requires success. */
#define assert_ok(function, ...)                                                                             \
    do {                                                                                                     \
        tg_error *error_ = NULL;                                                                             \
        if (function(__VA_ARGS__, &error_) != TG_OK)                                                         \
            fail_msg("%s: %s", #function, tg_error_message(error_));                                         \
    } while (0)

/* Requires `status`, and a message that holds `words`. */
#define assert_fails(status, words, function, ...)                                                           \
    do {                                                                                                     \
        tg_error *error_ = NULL;                                                                             \
        assert_int_equal(function(__VA_ARGS__, &error_), status);                                            \
        if (!strstr(tg_error_message(error_), words))                                                        \
            fail_msg("'%s' is not in: %s", words, tg_error_message(error_));                                 \
        tg_error_free(error_);                                                                               \
    } while (0)

static inline void assert_text(tg_str actual, const char *expected) {
    if (actual.size != strlen(expected) || (actual.size && memcmp(actual.data, expected, actual.size) != 0))
        fail_msg("'%.*s' is not '%s'", (int)actual.size, actual.data, expected);
}

static inline void write_text_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

/* Set-up: an empty workspace as the current directory, and an empty cache beside it. */
static inline int enter_scratch(void **state) {
    char *scratch = strdup("/tmp/truegreen-test-XXXXXX");
    char path[64];
    *state = scratch;
    if (!mkdtemp(scratch))
        return -1;
    snprintf(path, sizeof path, "%s/cache", scratch);
    setenv("TRUEGREEN_CACHE_DIR", path, 1);
    snprintf(path, sizeof path, "%s/work", scratch);
    return mkdir(path, 0700) || chdir(path);
}

static inline int remove_entry(const char *path, const struct stat *info, int type, struct FTW *position) {
    (void)info, (void)type, (void)position;
    return remove(path);
}

static inline int leave_scratch(void **state) {
    const int failed = chdir("/") || nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

#endif
