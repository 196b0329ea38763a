/* What the journal's tests share. */
#ifndef TESTS_JOURNAL_SUPPORT_H
#define TESTS_JOURNAL_SUPPORT_H

#include <glob.h>
#include <sys/stat.h>

#include "support.h"

static inline tg_observation seen(const char *test, const char *fingerprint, tg_outcome outcome) {
    const tg_observation one = {
        .package = S("pkg"), .test = S(test), .fingerprint = S(fingerprint), .outcome = outcome};
    return one;
}

static inline tg_journal *open_journal(void) {
    tg_journal *journal = NULL;
    assert_ok(tg_journal_open, &journal, NULL);
    assert_non_null(journal);
    return journal;
}

static inline size_t count_observations(const tg_journal *journal, uint64_t expected_malformed) {
    tg_observations *loaded = NULL;
    assert_ok(tg_journal_load, journal, NULL, &loaded);
    const size_t count = tg_observations_count(loaded);
    assert_int_equal(tg_observations_malformed_lines(loaded), expected_malformed);
    tg_observations_free(loaded);
    return count;
}

/* The file that holds the rows. Static. */
static inline const char *journal_path(void) {
    static char path[256];
    glob_t found;
    assert_int_equal(glob("../cache/*/journal.jsonl", 0, NULL, &found), 0);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static inline struct stat journal_status(void) {
    struct stat status;
    assert_int_equal(stat(journal_path(), &status), 0);
    return status;
}

#endif
