/* The work that each binding's client does too.
 *   journal COUNT  records COUNT observations in batches, detects, and prints the number of flakes.
 *   report PATH    reads every test, and prints the bytes in the names of those that failed. */
#include <stdio.h>
#include <stdlib.h>

#include <truegreen/truegreen.h>

enum { NAMES = 1000, LONGEST = 64, BATCH = 10000 };

static char packages[NAMES][LONGEST], tests[NAMES][LONGEST];
static tg_observation observations[BATCH];

/* Each package runs its tests twice, and the first test of every fiftieth fails once. */
static tg_observation observation(size_t index) {
    const size_t package = index / NAMES / 2 % NAMES;
    const tg_observation one = {
        .package = tg_cstr(packages[package]),
        .test = tg_cstr(tests[index % NAMES]),
        .fingerprint = tg_cstr("0123456789abcdef0123456789abcdef"),
        .outcome = index % 100000 == 0 ? TG_OUTCOME_FAIL : TG_OUTCOME_PASS,
    };
    return one;
}

static tg_status count_flakes(size_t count, size_t *answer) {
    tg_journal *journal = NULL;
    tg_flakes *flakes = NULL;
    for (int i = 0; i < NAMES; ++i) {
        snprintf(packages[i], LONGEST, "example.com/shop/internal/service%d", i);
        snprintf(tests[i], LONGEST, "TestCheckoutKeepsItsTotal/case_%d", i);
    }
    tg_status status = tg_journal_open(&journal, NULL, NULL);
    for (size_t done = 0; !status && done < count; done += BATCH) {
        for (size_t i = 0; i < BATCH; ++i)
            observations[i] = observation(done + i);
        status = tg_journal_record(journal, observations, BATCH, sizeof *observations, NULL);
    }
    if (!status)
        status = tg_journal_detect(journal, &flakes, NULL);
    *answer = tg_flakes_count(flakes);
    tg_flakes_free(flakes);
    tg_journal_free(journal);
    return status;
}

static tg_status measure_failures(tg_str path, size_t *answer) {
    tg_report *report = NULL;
    tg_test batch[64];
    const tg_status status = tg_report_read(&report, &path, 1, NULL, NULL, NULL);
    for (size_t first = 0, count = 1; count > 0; first += count) {
        count = tg_report_tests(report, first, batch, 64, sizeof *batch);
        for (size_t i = 0; i < count; ++i)
            *answer += batch[i].outcome == TG_OUTCOME_FAIL ? batch[i].name.size : 0;
    }
    tg_report_free(report);
    return status;
}

int main(int argc, char **argv) {
    size_t answer = 0;
    if (argc != 3)
        return 2;
    const tg_status status = strcmp(argv[1], "journal") == 0
                                 ? count_flakes(strtoul(argv[2], NULL, 10), &answer)
                                 : measure_failures(tg_cstr(argv[2]), &answer);
    printf("%zu\n", answer);
    return (int)status;
}
