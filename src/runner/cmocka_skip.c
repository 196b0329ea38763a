/* Preloaded into a confirming run, to leave out the cmocka cases named in TRUEGREEN_SKIP_CASES, one to a
 * line. cmocka 1.1 cannot be told to from outside the program. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* cmocka's struct CMUnitTest. */
struct unit_test {
    const char *name;
    void *test, *setup, *teardown, *state;
};

typedef int run_group(const char *, const struct unit_test *, size_t, void *, void *);

static int is_skipped(const char *name) {
    const size_t length = name ? strlen(name) : 0;
    for (const char *line = getenv("TRUEGREEN_SKIP_CASES"); length && line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, name, length) == 0 && (line[length] == '\n' || line[length] == '\0'))
            return 1;
    }
    return 0;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int _cmocka_run_group_tests(const char *group, const struct unit_test *tests, size_t count, void *setup,
                            void *teardown) {
    run_group *real = (run_group *)dlsym(RTLD_NEXT, "_cmocka_run_group_tests");
    struct unit_test *kept = calloc(count + 1, sizeof *kept);
    size_t kept_count = 0;
    int failures = 1;
    if (real && kept) {
        for (size_t i = 0; i < count; ++i)
            if (!is_skipped(tests[i].name))
                kept[kept_count++] = tests[i];
        failures = real(group, kept, kept_count, setup, teardown);
    }
    free(kept);
    return failures;
}
