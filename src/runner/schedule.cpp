#include "runner/schedule.h"

namespace tg {
namespace {

// Past this many failures something is plainly broken, and one process for each would only waste time.
constexpr size_t most_run_singly = 8;

Plan plan_for(Role role, const std::string &unit) {
    return {role, unit.empty() ? Strings() : Strings{unit}};
}

template <typename Predicate>
int64_t count_runs(const History &history, Role role, Predicate &&predicate) {
    return std::ranges::count_if(history.executions, [&](const Execution &execution) {
        return execution.plan.role == role && predicate(execution.plan);
    });
}

std::vector<Plan> plan_alone(const History &history, const Assessment &assessment, int64_t retries) {
    std::set<TestId> tests;
    for (const Failure &failure : assessment.failures)
        if (failure.passes() == 0 && count_runs(history, Role::alone, [&](const Plan &plan) {
                                         return plan.tests.contains(failure.test);
                                     }) < retries)
            tests.insert(failure.test);
    std::vector<Plan> plans;
    for (const TestId &test : tests) {
        Plan plan = plan_for(Role::alone, history.unit_of(test.package));
        if (plans.empty() || tests.size() <= most_run_singly || plans.back().packages != plan.packages)
            plans.push_back(std::move(plan));
        plans.back().tests.insert(test);
    }
    return plans;
}

// Accepting a flake takes the whole command, since packages that run side by side can disturb each other.
bool needs_whole_replay(const Policy &policy, const Assessment &assessment) {
    bool has_candidate = false;
    for (const Failure &failure : assessment.failures) {
        if (!failure.cover.excuses && (failure.passes() == 0 || failure.code_changed))
            return false;
        has_candidate |= !failure.cover.excuses;
    }
    return has_candidate && policy.accepts_flakes() && !assessment.replayed_whole;
}

std::vector<Plan> plan_replays(const History &history, const Policy &policy, const Assessment &assessment,
                               int64_t retries) {
    std::set<std::string> units;
    if (needs_whole_replay(policy, assessment))
        units.insert("");
    else
        for (const Failure &failure : assessment.failures)
            if (failure.alone.passes > 0 && failure.original.passes + failure.replay.passes == 0 &&
                !failure.code_changed)
                units.insert(history.unit_of(failure.test.package));
    std::vector<Plan> plans;
    for (const std::string &unit : units)
        if (count_runs(history, Role::replay, [&](const Plan &plan) { return plan.covers(unit); }) < retries)
            plans.push_back(plan_for(Role::replay, unit));
    return plans;
}

} // namespace

std::vector<Plan> plan_retries(const History &history, const Policy &policy, const Assessment &assessment) {
    const int64_t retries = policy.options.integer("retries");
    if (!history.abilities.retries || history.ran_out_of_time)
        return {};
    std::vector<Plan> plans = plan_alone(history, assessment, retries);
    if (plans.empty() && history.abilities.replays)
        plans = plan_replays(history, policy, assessment, retries);
    return plans;
}

std::vector<Plan> plan_confirmations(const History &history, const Policy &policy,
                                     const Assessment &assessment) {
    if (!history.abilities.confirms || has_standing_errors(assessment.findings, policy.options))
        return {};
    std::set<TestId> excused;
    std::set<std::string> affected;
    for (const Failure &failure : assessment.failures) {
        if (failure.cover.excuses) {
            excused.insert({failure.test.package, failure.cover.name});
            affected.insert(failure.test.package);
        }
    }

    // Packages with nothing to skip can share one run.
    std::vector<Plan> plans;
    Plan others{Role::confirm};
    for (const std::string &unit : assessment.unsettled) {
        if (!unit.empty() && !affected.contains(unit)) {
            others.packages.push_back(unit);
            continue;
        }
        // What a stop left out has to meet the excused tests once, as it would have without the stop.
        if (history.abilities.stops_early &&
            count_runs(history, Role::replay, [&](const Plan &plan) { return plan.covers(unit); }) == 0)
            return {plan_for(Role::replay, unit)};
        plans.push_back(plan_for(Role::confirm, unit));
        plans.back().tests = excused;
    }
    if (!others.packages.empty())
        plans.push_back(std::move(others));

    // The same run again is worth making only if an accepted flake may have spoiled it.
    const bool flaked = std::ranges::any_of(assessment.failures, [](const Failure &failure) {
        return !failure.cover.excuses && failure.confirm.fails > 0;
    });
    const int64_t allowed = 1 + (flaked ? policy.options.integer("retries") : 0);
    std::erase_if(plans, [&](const Plan &plan) {
        return count_runs(history, Role::confirm, [&](const Plan &made) { return made == plan; }) >= allowed;
    });
    return plans;
}

} // namespace tg
