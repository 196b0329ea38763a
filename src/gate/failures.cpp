#include "gate/failures.h"

#include <map>

namespace tg {
namespace {

struct Leaf {
    std::string name;
    tg_outcome outcome;
    std::string_view detail;
};

// A failed subtest fails its ancestors, so the blame goes to the deepest.
std::vector<Leaf> failed_leaves(const Test &test, const Attempt &attempt) {
    if (!is_failure(attempt.outcome) || attempt.bystander)
        return {};
    std::set<std::string_view> ancestors;
    for (const Subtest &subtest : attempt.subtests)
        if (const std::string_view name = subtest.name; is_failure(subtest.outcome))
            for (size_t end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1))
                ancestors.insert(name.substr(0, end));
    std::vector<Leaf> leaves;
    for (const Subtest &subtest : attempt.subtests)
        if (is_failure(subtest.outcome) && !ancestors.contains(subtest.name) && !test.ambiguous)
            leaves.push_back(
                {subtest.name, subtest.outcome, subtest.detail.empty() ? attempt.detail : subtest.detail});
    if (leaves.empty())
        leaves.push_back({test.name, attempt.outcome, attempt.detail});
    return leaves;
}

Tally &tally_for(Failure &failure, Role role) {
    switch (role) {
    case Role::original:
        return failure.original;
    case Role::alone:
        return failure.alone;
    case Role::replay:
        return failure.replay;
    case Role::confirm:
        break;
    }
    return failure.confirm;
}

using FailuresByName = std::map<std::string, Failure>;

void count_passes(FailuresByName &failures, const Test &test, const Attempt &attempt, Role role) {
    std::map<std::string_view, tg_outcome> outcomes{{test.name, attempt.outcome}};
    for (const Subtest &subtest : attempt.subtests)
        outcomes[subtest.name] = subtest.outcome;
    // Subtests can be named at random, so a parent's pass stands for one that is missing, unless we skipped
    // it.
    const bool parent_vouches = attempt.outcome == TG_OUTCOME_PASS && role != Role::confirm;
    for (auto &[name, failure] : failures) {
        const auto found = outcomes.find(name);
        if (found != outcomes.end() ? found->second == TG_OUTCOME_PASS : parent_vouches)
            ++tally_for(failure, role).passes;
    }
}

} // namespace

Nature Failure::nature() const {
    if (passes() == 0)
        return Nature::failing;
    // Skipping the excused tests is a change of conditions, so a confirming run proves no flake.
    const bool failed_in_suite = original.fails + replay.fails > 0;
    const bool passed_in_suite = original.passes + replay.passes > 0;
    if (code_changed)
        return Nature::undecided;
    if ((failed_in_suite && passed_in_suite) || (confirm.passes > 0 && confirm.fails > 0))
        return Nature::flaky;
    if (replay.fails > 0 && alone.passes > 0)
        return Nature::order_dependent;
    return alone.passes > 0 && alone.fails > 0 ? Nature::flaky : Nature::undecided;
}

std::vector<const Test *> failed_tests(const Execution &execution) {
    const auto is_own_failure = [](const Attempt &attempt) {
        return is_failure(attempt.outcome) && !attempt.bystander;
    };
    std::vector<const Test *> failed;
    for (const Test &test : execution.report.tests)
        if (std::ranges::any_of(test.attempts, is_own_failure))
            failed.push_back(&test);
    return failed;
}

std::vector<Failure> find_failures(const History &history, const Policy &policy) {
    std::map<TestId, FailuresByName> by_test;
    for (const Execution &execution : history.executions) {
        for (const Test *test : failed_tests(execution)) {
            const TestId id{test->package, test->name};
            for (const Attempt &attempt : test->attempts) {
                for (const Leaf &leaf : failed_leaves(*test, attempt)) {
                    Failure &failure =
                        by_test[id].try_emplace(leaf.name, Failure{id, leaf.name, leaf.detail}).first->second;
                    failure.timed_out |= leaf.outcome == TG_OUTCOME_TIMEOUT;
                    ++tally_for(failure, execution.plan.role).fails;
                }
            }
        }
    }
    if (by_test.empty())
        return {};
    for (const Execution &execution : history.executions)
        for (const Test &test : execution.report.tests)
            if (const auto found = by_test.find({test.package, test.name}); found != by_test.end())
                for (const Attempt &attempt : test.attempts)
                    if (!attempt.cached)
                        count_passes(found->second, test, attempt, execution.plan.role);

    std::vector<Failure> failures;
    for (auto &[id, by_name] : by_test) {
        for (auto &[name, failure] : by_name) {
            // What fails only when we run it alone is not the user's run failing.
            if (failure.fails() == failure.alone.fails)
                continue;
            failure.cover = find_cover(policy, id, name);
            failure.code_changed = history.changed.contains(id.package);
            failures.push_back(std::move(failure));
        }
    }
    return failures;
}

bool fails_only_excused(const Execution &execution, const Policy &policy) {
    const std::vector<const Test *> failed = failed_tests(execution);
    for (const Test *test : failed)
        for (const Attempt &attempt : test->attempts)
            for (const Leaf &leaf : failed_leaves(*test, attempt))
                if (!find_cover(policy, {test->package, test->name}, leaf.name).excuses)
                    return false;
    if (failed.empty())
        return execution.status.ok() && execution.report.problems.empty();
    return std::ranges::all_of(execution.report.problems, [](const Problem &problem) {
        return problem.kind == Problem::Kind::cut_short;
    });
}

} // namespace tg
