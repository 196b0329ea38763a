#include "gate/merge.h"

#include <map>

#include "results/junit_writer.h"

namespace tg {
namespace {

using FailuresByTest = std::map<TestId, std::vector<const Failure *>>;

FailuresByTest group_by_test(const Assessment &assessment) {
    FailuresByTest groups;
    for (const Failure &failure : assessment.failures)
        groups[failure.test].push_back(&failure);
    return groups;
}

// Other tools go by the last attempt, so a pass outside the suite must not cover a failure in it.
void add_attempts(Test &merged, const Test &again, Role role, const std::vector<const Failure *> &failures) {
    const bool is_flaky = std::ranges::all_of(
        failures, [](const Failure *failure) { return failure->nature() == Nature::flaky; });
    for (const Attempt &attempt : again.attempts)
        if (is_failure(attempt.outcome) ||
            (attempt.outcome == TG_OUTCOME_PASS && is_flaky && role != Role::confirm))
            merged.attempts.push_back(attempt);
}

} // namespace

Report merge_executions(const History &history, const Assessment &assessment) {
    Report merged;
    const FailuresByTest failures = group_by_test(assessment);
    std::map<TestId, size_t> positions;
    for (const Execution &execution : history.executions) {
        const Role role = execution.plan.role;
        for (const Test &test : execution.report.tests) {
            TestId id{test.package, test.name};
            const auto failed = failures.find(id);
            if (role == Role::alone && failed == failures.end())
                continue;
            const auto [position, is_new] = positions.try_emplace(std::move(id), merged.tests.size());
            if (is_new)
                merged.tests.push_back(test);
            else if (failed != failures.end())
                add_attempts(merged.tests[position->second], test, role, failed->second);
            else if (merged.tests[position->second].attempts.back().interrupted)
                merged.tests[position->second] = test;
        }
    }
    return merged;
}

std::string merged_junit(Report merged, const Assessment &assessment, const Findings &findings) {
    const std::set<std::string_view> about_tests{"failed", "flaky", "order-dependent"};
    for (const Finding &finding : findings.items)
        if (finding.severity == TG_SEVERITY_ERROR && !about_tests.contains(finding.kind))
            merged.problems.push_back(
                {Problem::Kind::outside_test, finding.subject, finding.message, finding.detail});
    const FailuresByTest failures = group_by_test(assessment);
    return write_junit(merged, [&](const Test &test) -> std::string {
        const auto found = failures.find({test.package, test.name});
        const bool is_excused =
            found != failures.end() &&
            std::ranges::all_of(found->second, [](const Failure *failure) { return failure->cover.excuses; });
        return is_excused ? "failed, and excused by the quarantine" : "";
    });
}

} // namespace tg
