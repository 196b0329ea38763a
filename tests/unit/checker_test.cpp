// The checker protocol, through the C functions, around checks made here.
#include <csetjmp>
#include <cstdarg>
#include <memory>

#include "capi/checker.h"

extern "C" {
#include <cmocka.h>
}
#undef fail

namespace {

using namespace tg;
using namespace std::chrono_literals;

Task<int64_t> doubled(int64_t number) {
    const Reply reply = co_await call("double", Fields().add("number", number).add("label", "a label"));
    if (!reply.ok())
        fail(TG_ERROR_IO, "{}", reply.message);
    co_return reply.fields.integer("result").value_or(0);
}

Task<> add_doubled(int64_t number, std::atomic<int64_t> &sum) {
    sum += co_await doubled(number);
}

Task<> nothing() {
    co_return;
}

Task<Findings> sum_check(int64_t lanes, Duration pause) {
    std::atomic<int64_t> sum = co_await doubled(100);
    co_await wait_for(pause);
    for (int i = 0; i < 200'000; ++i)
        co_await nothing();
    std::vector<Task<>> tasks;
    for (int64_t lane = 1; lane <= lanes; ++lane)
        tasks.push_back(add_doubled(lane, sum));
    co_await in_parallel(std::move(tasks));
    Findings findings;
    if (sum != 200 + lanes * (lanes + 1))
        findings.add({"sum", TG_SEVERITY_ERROR, "sum", "is wrong"});
    conclude(findings, Options());
    co_return findings;
}

// The context is a number that it mishandles: wrongly if positive, and with an error if negative.
void perform(void *context, tg_checker *checker, size_t lane, const tg_action *action) {
    const int64_t fault = *static_cast<int64_t *>(context);
    const int64_t number = tg_action_field(action, "number", 0).integer;
    const tg_field result = tg_int_field("result", 0, number == fault ? 0 : number * 2);
    if (fault != 1000)
        tg_checker_reply(checker, lane, number == -fault ? TG_REPLY_ERROR : TG_REPLY_OK, tg_cstr("it broke"),
                         &result, 1, sizeof result, nullptr);
}

Findings run(int64_t fault) {
    tg_checker checker{Checker(sum_check(8, 1ms), Options())};
    tg_findings *findings = nullptr;
    assert_int_equal(tg_checker_run(&checker, perform, &fault, &findings, nullptr), TG_OK);
    return std::unique_ptr<tg_findings>(findings)->value;
}

void the_loop_drives_every_lane(void **) {
    assert_int_equal(run(0).verdict, TG_VERDICT_GREEN);
    assert_int_equal(run(8).verdict, TG_VERDICT_RED);
}

void a_failure_or_a_missing_reply_is_unjudged(void **) {
    assert_int_equal(run(-3).verdict, TG_VERDICT_UNJUDGED);
    assert_true(run(-3).items.at(0).message == "it broke");
    assert_int_equal(run(1000).verdict, TG_VERDICT_UNJUDGED);
    assert_true(run(1000).items.at(0).message == "the call 'double' was never answered");
}

tg_status reply_ok(tg_checker &checker, size_t lane, tg_reply_status status = TG_REPLY_OK) {
    return tg_checker_reply(&checker, lane, status, tg_cstr(""), nullptr, 0, 0, nullptr);
}

void steps_out_of_turn_are_refused(void **) {
    tg_checker checker{Checker(sum_check(2, 0ms), Options())};
    const tg_action *action = nullptr;
    assert_int_equal(reply_ok(checker, 0), TG_ERROR_ARGUMENT);
    assert_int_equal(tg_checker_next(&checker, 1, &action, nullptr), TG_ERROR_ARGUMENT);
    assert_int_equal(tg_checker_next(&checker, 0, &action, nullptr), TG_OK);
    assert_string_equal(tg_action_field(action, "label", 0).text.data, "a label");
    assert_int_equal(tg_checker_next(&checker, 0, &action, nullptr), TG_ERROR_ARGUMENT);
    assert_int_equal(reply_ok(checker, 0, TG_REPLY_UNKNOWN), TG_ERROR_ARGUMENT);
    assert_int_equal(reply_ok(checker, 0), TG_OK);
    assert_int_equal(reply_ok(checker, 0), TG_ERROR_ARGUMENT);
    assert_int_equal(checker.value.next(0).kind, TG_ACTION_WAIT);
    assert_int_equal(checker.value.next(0).lanes, 2);
    assert_int_equal(tg_checker_next(&checker, 0, &action, nullptr), TG_ERROR_ARGUMENT);
    assert_int_equal(checker.value.finish().verdict, TG_VERDICT_UNJUDGED);
}

void a_wait_cannot_be_skipped(void **) {
    tg_checker checker{Checker(sum_check(2, 1h), Options())};
    checker.value.next(0);
    reply_ok(checker, 0);
    checker.value.next(0);
    assert_true(checker.value.next(0).wait > 30min);
}

void the_library_drives_a_checker_too(void **) {
    Checker checker(sum_check(4, 30ms), Options());
    const Findings findings = drive(checker, [](const Action &action) {
        return Reply{.fields = Fields().add("result", *action.fields.integer("number") * 2)};
    });
    assert_int_equal(findings.verdict, TG_VERDICT_GREEN);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_loop_drives_every_lane),
        cmocka_unit_test(a_failure_or_a_missing_reply_is_unjudged),
        cmocka_unit_test(steps_out_of_turn_are_refused),
        cmocka_unit_test(a_wait_cannot_be_skipped),
        cmocka_unit_test(the_library_drives_a_checker_too),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
