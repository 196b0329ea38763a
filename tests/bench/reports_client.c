/* Reads a report through the C API, visits every test, and prints the counts as `parse --summary` does. */
#include <stdio.h>

#include <truegreen/truegreen.h>

enum { batch_size = 256 };

int main(int argc, char **argv) {
    const tg_str path = tg_cstr(argc > 1 ? argv[1] : "");
    tg_report *report = NULL;
    tg_error *error = NULL;
    tg_test batch[batch_size];
    size_t totals[TG_OUTCOME_SKIP + 1] = {0};

    if (tg_report_read(&report, &path, 1, NULL, NULL, &error) != TG_OK) {
        fprintf(stderr, "%s\n", tg_error_message(error));
        return 1;
    }
    for (size_t first = 0; first < tg_report_test_count(report); first += batch_size) {
        const size_t count = tg_report_tests(report, first, batch, batch_size, sizeof *batch);
        for (size_t i = 0; i < count; ++i)
            ++totals[batch[i].outcome];
    }
    printf("{\"passed\":%zu,\"failed\":%zu,\"skipped\":%zu}\n", totals[TG_OUTCOME_PASS],
           totals[TG_OUTCOME_FAIL], totals[TG_OUTCOME_SKIP]);
    tg_report_free(report);
    return 0;
}
