/* Records through the C API: journal_client COUNT BATCH. The observations are journal_baseline.go's. */
#include <stdio.h>
#include <stdlib.h>

#include <truegreen/truegreen.h>

enum { NAMES = 1000, LONGEST = 64 };

static char packages[NAMES][LONGEST], tests[NAMES][LONGEST], fingerprints[NAMES][LONGEST];

static tg_observation observation(size_t index) {
    const int fails = index % 100 == 0;
    const tg_observation one = {
        .package = tg_cstr(packages[index / NAMES % NAMES]),
        .test = tg_cstr(tests[index % NAMES]),
        .fingerprint = tg_cstr(fingerprints[index / NAMES % NAMES]),
        .detail = tg_cstr(fails ? "    cart_test.go:41: got \"12.50\", want \"12.49\"\n" : ""),
        .outcome = fails ? TG_OUTCOME_FAIL : TG_OUTCOME_PASS,
    };
    return one;
}

int main(int argc, char **argv) {
    const size_t count = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
    const size_t batch = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    tg_observation *observations = batch > 0 ? calloc(batch, sizeof *observations) : NULL;
    tg_journal *journal = NULL;
    tg_error *error = NULL;
    if (!observations)
        return 2;
    for (int i = 0; i < NAMES; ++i) {
        snprintf(packages[i], LONGEST, "example.com/shop/internal/service%d", i);
        snprintf(tests[i], LONGEST, "TestCheckoutKeepsItsTotal/case_%d", i);
        snprintf(fingerprints[i], LONGEST, "%032x", i * 7919);
    }
    tg_status status = tg_journal_open(&journal, NULL, &error);
    for (size_t done = 0; status == TG_OK && done < count; done += batch) {
        for (size_t i = 0; i < batch; ++i)
            observations[i] = observation(done + i);
        status = tg_journal_record(journal, observations, batch, sizeof *observations, &error);
    }
    if (status == TG_OK)
        printf("%zu\n", count);
    else
        fprintf(stderr, "%s\n", tg_error_message(error));
    tg_error_free(error);
    tg_journal_free(journal);
    free(observations);
    return status != TG_OK;
}
