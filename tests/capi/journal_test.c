#include <pthread.h>

#include "journal_support.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define record_all(journal, array)                                                                           \
    assert_ok(tg_journal_record, journal, array, COUNT(array), sizeof(array)[0])

static void only_a_conflict_at_one_fingerprint_is_a_flake(void **state) {
    tg_observation all[] = {
        seen("Flaky", "b", TG_OUTCOME_PASS),   seen("Flaky", "b", TG_OUTCOME_TIMEOUT),
        seen("Flaky", "b", TG_OUTCOME_FAIL),   seen("Flaky", "a", TG_OUTCOME_PASS),
        seen("Fixed", "a", TG_OUTCOME_FAIL),   seen("Fixed", "b", TG_OUTCOME_PASS),
        seen("Broken", "a", TG_OUTCOME_FAIL),  seen("Broken", "a", TG_OUTCOME_SKIP),
        seen("Skipped", "a", TG_OUTCOME_SKIP), seen("Skipped", "a", TG_OUTCOME_PASS),
    };
    tg_journal *journal = open_journal();
    tg_flakes *found[2] = {NULL, NULL};
    (void)state;
    all[0].unix_time = 30, all[0].source = S("retry");
    all[1].unix_time = 20, all[1].detail = S("later \"output\"\n");
    all[2].unix_time = 10, all[2].detail = S("earlier");
    record_all(journal, all);
    assert_ok(tg_journal_detect, journal, &found[0]);
    assert_ok(tg_flakes_detect, &found[1], all, COUNT(all), sizeof all[0]);
    tg_journal_free(journal);
    for (int i = 0; i < 2; ++i) {
        tg_flake flake[2];
        tg_evidence evidence[2];
        assert_int_equal(tg_flakes_get(found[i], 0, flake, 2, sizeof flake[0]), 1);
        assert_text(flake->test, "Flaky");
        assert_int_equal(flake->evidence_count, 1);
        assert_int_equal(tg_flakes_evidence(found[i], 1, 0, evidence, 2, sizeof evidence[0]), 0);
        assert_int_equal(tg_flakes_evidence(found[i], 0, 0, evidence, 2, sizeof evidence[0]), 1);
        assert_text(evidence->fingerprint, "b");
        assert_text(evidence->detail, "later \"output\"\n");
        assert_true(evidence->passes == 1 && evidence->fails == 2 && !evidence->suspected);
        assert_true(evidence->first_unix == 10 && evidence->last_unix == 30);
        assert_int_equal(evidence->source_count, 2);
        assert_text(evidence->sources[0], "retry");
        assert_text(evidence->sources[1], "run");
        tg_flakes_free(found[i]);
    }
}

static bool is_suspected(const char *failed_in, const char *passed_in, const char *also_passed_in) {
    tg_observation all[] = {seen("T", "f", TG_OUTCOME_FAIL), seen("T", "f", TG_OUTCOME_PASS),
                            seen("T", "f", TG_OUTCOME_PASS)};
    tg_flakes *flakes = NULL;
    tg_flake flake;
    all[0].tree = S(failed_in), all[1].tree = S(passed_in), all[2].tree = S(also_passed_in);
    assert_ok(tg_flakes_detect, &flakes, all, COUNT(all), sizeof all[0]);
    assert_int_equal(tg_flakes_get(flakes, 0, &flake, 1, sizeof flake), 1);
    tg_flakes_free(flakes);
    return flake.suspected;
}

static void a_conflict_only_between_trees_is_suspected(void **state) {
    (void)state;
    assert_true(is_suspected("one", "two", "three"));
    assert_false(is_suspected("one", "two", "one"));
    assert_false(is_suspected("one", "two", ""));
    assert_false(is_suspected("", "two", "three"));
}

static void a_null_journal_does_nothing(void **state) {
    const tg_observation all[] = {seen("T", "f", TG_OUTCOME_FAIL), seen("T", "f", TG_OUTCOME_PASS)};
    tg_options *options = NULL;
    tg_journal *journal = NULL;
    tg_flakes *flakes = NULL;
    tg_journal_totals totals = {.observations = 7};
    (void)state;
    assert_ok(tg_options_new, &options);
    assert_ok(tg_options_set_bool, options, S("no-cache"), true);
    assert_ok(tg_journal_open, &journal, options);
    assert_null(journal);
    record_all(journal, all);
    assert_ok(tg_journal_import, journal, S("missing"), NULL, &totals, sizeof totals);
    assert_int_equal(totals.observations, 0);
    assert_ok(tg_journal_export, journal, NULL, S("out"), NULL, NULL, 0);
    assert_ok(tg_journal_compact, journal, NULL, NULL, 0);
    assert_ok(tg_journal_detect, journal, &flakes);
    assert_int_equal(tg_flakes_count(flakes) + count_observations(journal, 0), 0);
    assert_true(access("../cache", F_OK) != 0 && access("out", F_OK) != 0);
    tg_flakes_free(flakes);
    tg_options_free(options);
}

static void nothing_is_created_until_a_record_and_then_privately(void **state) {
    const tg_observation all[] = {seen("T", "f", TG_OUTCOME_PASS)};
    tg_journal *journal = open_journal();
    struct stat cache;
    (void)state;
    assert_int_equal(count_observations(journal, 0), 0);
    assert_ok(tg_journal_compact, journal, NULL, NULL, 0);
    assert_int_not_equal(stat("../cache", &cache), 0);
    record_all(journal, all);
    assert_ok(tg_journal_compact, journal, NULL, NULL, 0);
    assert_int_equal(stat("../cache", &cache), 0);
    assert_int_equal(cache.st_mode & 0777, 0700);
    assert_int_equal(journal_status().st_mode & 0777, 0600);
    tg_journal_free(journal);
}

static void a_bad_observation_undoes_its_whole_batch(void **state) {
    enum { MANY = 10000 };
    tg_observation *all = calloc(MANY, sizeof *all);
    tg_journal *journal = open_journal();
    (void)state;
    for (int i = 0; i < MANY; ++i)
        all[i] = seen("T", "f", i < MANY - 1 ? TG_OUTCOME_PASS : TG_OUTCOME_UNKNOWN);
    assert_fails(TG_ERROR_ARGUMENT, "no outcome", tg_journal_record, journal, all, MANY, sizeof *all);
    all[0] = seen("T", "", TG_OUTCOME_PASS);
    assert_fails(TG_ERROR_ARGUMENT, "no fingerprint", tg_journal_record, journal, all, 1, sizeof *all);
    all[0] = seen("T", "f", (tg_outcome)99);
    assert_fails(TG_ERROR_ARGUMENT, "no outcome", tg_journal_record, journal, all, 1, sizeof *all);
    assert_fails(TG_ERROR_ARGUMENT, "batch", tg_journal_record, journal, NULL, 1, sizeof *all);
    assert_int_equal(count_observations(journal, 0), 0);
    tg_journal_free(journal);
    free(all);
}

static void merged_observations_load_one_by_one(void **state) {
    struct {
        tg_observation observation;
        int callers_own;
    } all[3];
    tg_observation out[4];
    tg_observations *loaded = NULL;
    tg_journal *journal = open_journal();
    (void)state;
    for (int i = 0; i < 3; ++i) {
        all[i].observation = seen("T\n\xc3\xa9", "f", TG_OUTCOME_PASS);
        all[i].observation.unix_time = 100 + i;
        all[i].observation.seconds = 0.5 * i;
    }
    assert_ok(tg_journal_record, journal, &all[0].observation, 3, sizeof all[0]);
    assert_ok(tg_journal_compact, journal, NULL, NULL, 0);
    assert_ok(tg_journal_load, journal, NULL, &loaded);
    assert_int_equal(tg_observations_get(loaded, 0, out, 4, sizeof out[0]), 3);
    assert_text(out[1].test, "T\n\xc3\xa9");
    assert_true(out[0].unix_time == 100 && out[2].unix_time == 102);
    assert_true(out[0].seconds + out[1].seconds + out[2].seconds == 1.5);
    tg_observations_free(loaded);
    tg_journal_free(journal);
}

static void long_calls_can_be_cancelled(void **state) {
    const tg_observation all[] = {seen("T", "f", TG_OUTCOME_PASS)};
    tg_journal *journal = open_journal();
    tg_cancel *cancel = NULL;
    tg_flakes *flakes = NULL;
    tg_observations *loaded = NULL;
    (void)state;
    record_all(journal, all);
    assert_ok(tg_cancel_new, &cancel);
    assert_ok(tg_journal_export, journal, NULL, S("kept"), cancel, NULL, 0);
    assert_true(tg_cancel_progress(cancel) > 0);
    tg_cancel_request(cancel, 0);
    assert_fails(TG_ERROR_CANCELLED, "", tg_journal_detect_cancellable, journal, cancel, &flakes);
    assert_fails(TG_ERROR_CANCELLED, "", tg_journal_load, journal, cancel, &loaded);
    assert_fails(TG_ERROR_CANCELLED, "", tg_journal_import, journal, S("kept"), cancel, NULL, 0);
    assert_fails(TG_ERROR_CANCELLED, "", tg_journal_export, journal, NULL, S("out"), cancel, NULL, 0);
    assert_fails(TG_ERROR_CANCELLED, "", tg_journal_compact, journal, cancel, NULL, 0);
    assert_int_not_equal(access("out", F_OK), 0);
    assert_int_equal(count_observations(journal, 0), 1);
    tg_cancel_free(cancel);
    tg_journal_free(journal);
}

static void *record_and_compact(void *journal) {
    const tg_observation one = seen("T", "f", TG_OUTCOME_PASS);
    for (int i = 0; i < 50; ++i)
        if (tg_journal_record(journal, &one, 1, sizeof one, NULL) != TG_OK ||
            (i == 25 && tg_journal_compact(journal, NULL, NULL, 0, NULL) != TG_OK))
            return NULL;
    return journal;
}

static void threads_share_one_handle(void **state) {
    tg_journal *journal = open_journal();
    pthread_t threads[8];
    (void)state;
    for (size_t i = 0; i < COUNT(threads); ++i)
        assert_int_equal(pthread_create(&threads[i], NULL, record_and_compact, journal), 0);
    for (size_t i = 0; i < COUNT(threads); ++i) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_int_equal(count_observations(journal, 0), 400);
    tg_journal_free(journal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(only_a_conflict_at_one_fingerprint_is_a_flake),
        cmocka_unit_test(a_conflict_only_between_trees_is_suspected),
        scratch_test(a_null_journal_does_nothing),
        scratch_test(nothing_is_created_until_a_record_and_then_privately),
        scratch_test(a_bad_observation_undoes_its_whole_batch),
        scratch_test(merged_observations_load_one_by_one),
        scratch_test(long_calls_can_be_cancelled),
        scratch_test(threads_share_one_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
