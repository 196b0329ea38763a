#include "support.h"

static tg_quarantine_entry entry_for(const char *package, const char *test) {
    const tg_quarantine_entry entry = {.package = S(package), .test = S(test)};
    return entry;
}

static size_t add(tg_quarantine *quarantine, tg_quarantine_entry entry) {
    size_t added = 99;
    assert_ok(tg_quarantine_add, quarantine, &entry, 1, sizeof entry, &added);
    return added;
}

static bool covers(const tg_quarantine *quarantine, const char *package, const char *test) {
    return tg_quarantine_contains(quarantine, S(package), S(test), NULL, 0);
}

static int new_quarantine(void **state) {
    return tg_quarantine_new((tg_quarantine **)state, NULL) != TG_OK;
}

static int free_quarantine(void **state) {
    tg_quarantine_free(*state);
    return 0;
}

static void an_entry_covers_its_subtests_but_not_its_siblings(void **state) {
    add(*state, entry_for("p", "TestA/one"));
    add(*state, entry_for("tests/test_a.py", "Suite::test_b"));
    assert_true(covers(*state, "p", "TestA/one") && covers(*state, "p", "TestA/one/inner"));
    assert_false(covers(*state, "p", "TestA") || covers(*state, "p", "TestA/two"));
    assert_false(covers(*state, "p", "TestA/one2") || covers(*state, "q", "TestA/one"));
    assert_true(covers(*state, "tests.test_a.Suite", "test_b"));
    assert_false(covers(NULL, "p", "TestA/one"));
}

static void adding_again_updates_only_what_is_given(void **state) {
    tg_quarantine_entry entries[3] = {entry_for("p", "B"), entry_for("p", "A"), entry_for("p", "B")};
    size_t added = 0;
    entries[0].note = S("first"), entries[0].owner = S("team"), entries[0].added_unix = 5;
    entries[2].note = S("second");
    assert_ok(tg_quarantine_add, *state, entries, 3, sizeof entries[0], &added);
    assert_int_equal(added, 2);
    assert_int_equal(tg_quarantine_entries(*state, 0, entries, 3, sizeof entries[0]), 2);
    assert_text(entries[1].note, "second");
    assert_text(entries[1].owner, "team");
    assert_int_equal(entries[1].added_unix, 5);
    assert_int_equal(add(*state, entries[0]), 0);
}

static void a_bad_entry_adds_none_of_its_batch(void **state) {
    tg_quarantine_entry entries[2] = {entry_for("p", "A"), entry_for("p", "")};
    assert_fails(TG_ERROR_ARGUMENT, "no test", tg_quarantine_add, *state, entries, 2, sizeof entries[0],
                 NULL);
    entries[1].test = S("B"), entries[1].expires = S("2030-02-30");
    assert_fails(TG_ERROR_ARGUMENT, "2030-02-30", tg_quarantine_add, *state, entries, 2, sizeof entries[0],
                 NULL);
    assert_int_equal(tg_quarantine_length(*state), 0);
    assert_fails(TG_ERROR_ARGUMENT, "needs a path", tg_quarantine_save, *state, S(""));
}

static void an_expired_entry_is_listed_but_not_in_force(void **state) {
    tg_quarantine_entry entry = entry_for("p", "Old");
    tg_blocked blocked[2];
    entry.expires = S("2001-01-01");
    add(*state, entry);
    add(*state, entry_for("p", "Z"));
    assert_false(covers(*state, "p", "Old"));
    assert_int_equal(tg_quarantine_length(*state), 2);
    assert_int_equal(tg_quarantine_blocked(*state, 0, blocked, 2, sizeof blocked[0]), 1);
    assert_int_equal(blocked->test_count, 1);
    assert_text(blocked->tests[0], "Z");
    entry.expires = S("never");
    assert_int_equal(add(*state, entry), 0);
    assert_true(covers(*state, "p", "Old"));
}

static void a_variant_narrows_an_entry_and_is_never_widened(void **state) {
    const tg_str labels[] = {S("os=linux"), S("race=true"), S("race=false")};
    tg_quarantine_entry entry = entry_for("p", "A");
    size_t removed = 0;
    add(*state, entry);
    entry.variant = &labels[1], entry.variant_count = 1;
    assert_int_equal(add(*state, entry), 0);
    assert_int_equal(add(*state, entry_for("p", "A")), 0);
    assert_true(tg_quarantine_contains(*state, S("p"), S("A"), labels, 2));
    assert_false(tg_quarantine_contains(*state, S("p"), S("A"), &labels[2], 1) || covers(*state, "p", "A"));
    entry.variant = labels;
    assert_int_equal(add(*state, entry), 1);
    assert_ok(tg_quarantine_remove, *state, S("p"), S("A"), &removed);
    assert_int_equal(removed, 2);
}

static void the_workspaces_file_is_edited_and_read_back(void **state) {
    tg_quarantine *edited = NULL;
    tg_quarantine *loaded = NULL;
    (void)state;
    assert_ok(tg_quarantine_open, &loaded, NULL);
    assert_non_null(strstr(tg_quarantine_path(loaded).data, "/work/.truegreen/flaky-tests.json"));
    assert_int_not_equal(access(".truegreen", F_OK), 0);
    tg_quarantine_free(loaded);
    assert_ok(tg_quarantine_edit, &edited, NULL);
    add(edited, entry_for("p", "A"));
    assert_ok(tg_quarantine_save, edited, S(""));
    assert_ok(tg_quarantine_load, &loaded, tg_quarantine_path(edited));
    assert_true(covers(loaded, "p", "A"));
    tg_quarantine_free(loaded);
    tg_quarantine_free(edited);
    write_text_file(".truegreen/flaky-tests.json", "{\"version\": 1, \"tests\": [");
    assert_fails(TG_ERROR_FORMAT, "flaky-tests.json", tg_quarantine_open, &loaded, NULL);
    assert_null(loaded);
}

#define in_memory(test) cmocka_unit_test_setup_teardown(test, new_quarantine, free_quarantine)

int main(void) {
    const struct CMUnitTest tests[] = {
        in_memory(an_entry_covers_its_subtests_but_not_its_siblings),
        in_memory(adding_again_updates_only_what_is_given),
        in_memory(a_bad_entry_adds_none_of_its_batch),
        in_memory(an_expired_entry_is_listed_but_not_in_force),
        in_memory(a_variant_narrows_an_entry_and_is_never_widened),
        scratch_test(the_workspaces_file_is_edited_and_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
