#include "support.h"

static int new_options(void **state) {
    return tg_options_new((tg_options **)state, NULL) != TG_OK;
}

static int free_options(void **state) {
    tg_options_free(*state);
    return 0;
}

static void unknown_names_are_refused(void **state) {
    assert_fails(TG_ERROR_ARGUMENT, "'retrys'", tg_options_set_int, *state, S("retrys"), 1);
    assert_int_equal(tg_options_set_int(*state, S("retrys"), 1, NULL), TG_ERROR_ARGUMENT);
}

static void values_are_checked(void **state) {
    assert_fails(TG_ERROR_ARGUMENT, "whole number", tg_options_set_text, *state, S("retries"), S("2"));
    assert_fails(TG_ERROR_ARGUMENT, "-1", tg_options_set_int, *state, S("retries"), -1);
    assert_fails(TG_ERROR_ARGUMENT, "fail|pass", tg_options_set_text, *state, S("flaky"), S("maybe"));
    assert_fails(TG_ERROR_ARGUMENT, "KEY=VALUE", tg_options_add_text, *state, S("variant"), S("db"));
    assert_fails(TG_ERROR_ARGUMENT, "duration", tg_options_parse, *state, S("retry-budget"), S("30"));
    assert_ok(tg_options_parse, *state, S("retry-budget"), S("1h30m"));
}

static void every_default_is_a_valid_value(void **state) {
    tg_option_info option;
    size_t seen = 0;
    for (; tg_option_info_get(seen, &option, 1, sizeof option) == 1; ++seen)
        if (option.default_value.size > 0)
            assert_ok(tg_options_parse, *state, option.name, option.default_value);
    assert_int_equal(seen, tg_option_info_count());
}

static void a_shorter_struct_gets_its_own_members(void **state) {
    tg_str names[3] = {{NULL, 0}, {NULL, 0}, {NULL, 0}};
    tg_option_info second;
    (void)state;
    assert_int_equal(tg_option_info_get(0, (tg_option_info *)names, 2, sizeof names[0]), 2);
    assert_int_equal(tg_option_info_get(1, &second, 1, sizeof second), 1);
    assert_ptr_equal(names[1].data, second.name.data);
    assert_null(names[2].data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_names_are_refused),
        cmocka_unit_test(values_are_checked),
        cmocka_unit_test(every_default_is_a_valid_value),
        cmocka_unit_test(a_shorter_struct_gets_its_own_members),
    };
    return cmocka_run_group_tests(tests, new_options, free_options);
}
