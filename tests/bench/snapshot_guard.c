/* usage: snapshot_guard DOMAIN PATH TESTS. Prints the seconds that one check takes, over that many idle
 * tests. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <truegreen/truegreen.h>

static tg_error *error;

static void require(tg_status status) {
    if (status != TG_OK) {
        fprintf(stderr, "%s\n", tg_error_message(error));
        exit(2);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    tg_options *options = NULL;
    tg_guard *guard = NULL;
    if (argc != 4)
        return 2;
    const long tests = strtol(argv[3], NULL, 10);
    require(tg_options_new(&options, &error));
    require(tg_options_add_text(options, tg_cstr("domain"), tg_cstr(argv[1]), &error));
    require(tg_options_add_text(options, tg_cstr("path"), tg_cstr(argv[2]), &error));
    require(tg_options_set_text(options, tg_cstr("dir"), tg_cstr("store"), &error));
    require(tg_guard_open(&guard, options, NULL, &error));
    const double start = now();
    for (long test = 0; test < tests; ++test) {
        uint64_t span = 0;
        tg_findings *findings = NULL;
        require(tg_guard_begin(guard, TG_SPAN_TEST, tg_cstr("idle"), 0, NULL, 0, tg_cstr(""), &span, &error));
        require(tg_guard_end(guard, span, &findings, &error));
        if (tg_findings_verdict(findings) == TG_VERDICT_UNJUDGED)
            return 2;
        tg_findings_free(findings);
    }
    /* A test has a check at each end. */
    printf("%.9f\n", (now() - start) / (double)(2 * tests));
    tg_guard_free(guard);
    tg_options_free(options);
    return 0;
}
