#include "results/report.h"

#include <algorithm>
#include <array>

namespace tg {

bool is_flaky(const Test &test) {
    const auto passed = [](const Attempt &attempt) { return attempt.outcome == TG_OUTCOME_PASS; };
    const auto failed = [](const Attempt &attempt) {
        return is_failure(attempt.outcome) && !attempt.interrupted;
    };
    return std::ranges::any_of(test.attempts, failed) && std::ranges::any_of(test.attempts, passed);
}

Counts count_tests(const Report &report) {
    Counts counts;
    for (const Test &test : report.tests) {
        if (test.outcome() == TG_OUTCOME_PASS)
            ++counts.passed;
        else if (test.outcome() == TG_OUTCOME_SKIP)
            ++counts.skipped;
        else
            ++counts.failed;
        if (is_flaky(test))
            ++counts.flaky;
    }
    return counts;
}

std::string_view outcome_word(tg_outcome outcome) {
    constexpr std::array<std::string_view, 5> words{"unknown", "pass", "fail", "timeout", "skip"};
    return words.at(outcome);
}

std::string_view problem_word(Problem::Kind kind) {
    constexpr std::array<std::string_view, 4> words{"build_failed", "outside_test", "incomplete",
                                                    "cut_short"};
    return words.at(static_cast<size_t>(kind));
}

} // namespace tg
