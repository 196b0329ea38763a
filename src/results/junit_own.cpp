#include "results/junit_own.h"

namespace tg {
namespace {

tg_outcome outcome_named(std::string_view word) {
    for (const tg_outcome outcome : {TG_OUTCOME_PASS, TG_OUTCOME_TIMEOUT, TG_OUTCOME_SKIP}) {
        if (word == outcome_word(outcome))
            return outcome;
    }
    return TG_OUTCOME_FAIL;
}

bool add_own_problem(const JunitCase &item, ReportBuilder &builder) {
    std::string_view type = item.failures.empty() ? std::string_view() : item.failures[0].type;
    if (!consume(type, problem_type_prefix))
        return false;
    using enum Problem::Kind;
    Problem::Kind kind = incomplete;
    for (const Problem::Kind other : {build_failed, outside_test, cut_short})
        kind = type == problem_word(other) ? other : kind;
    builder.add_problem(kind, item.classname, item.failures[0].message, item.failures[0].text);
    return true;
}

} // namespace

bool add_own_case(const JunitCase &item, ReportBuilder &builder) {
    if (add_own_problem(item, builder))
        return true;
    Test test{item.classname, item.name};
    for (const JunitProperty &property : item.properties) {
        std::string_view value = property.value;
        const tg_outcome outcome = outcome_named(consume_word(value));
        const double seconds = parse_seconds(value);
        value = after(value, " ");
        if (property.name == attempt_property)
            test.attempts.push_back(
                {outcome, contains(value, "cached"), contains(value, "interrupted"), seconds, property.text});
        else if (property.name == subtest_property && !test.attempts.empty())
            test.attempts.back().subtests.push_back({std::string(value), outcome, seconds, property.text});
        else if (property.name == ambiguous_property)
            test.ambiguous = true;
    }
    // No property may hide a failure that the usual elements show.
    if (test.attempts.empty() || (!item.failures.empty() && !is_failure(test.outcome())))
        return false;
    builder.add_test(std::move(test));
    return true;
}

} // namespace tg
