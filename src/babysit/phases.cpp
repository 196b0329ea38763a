// What each phase does with a look at the forge.
#include <algorithm>

#include <fmt/core.h>

#include "babysit/transition.h"
#include "babysit/wording.h"

namespace tg::babysit {
namespace {

constexpr int64_t most_fruitless_runs = 2;
constexpr int64_t most_updates = 20;
constexpr int64_t most_branches = 100;

void ask_fixer(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    if (task.iterations - task.iterations_at_resume >= move.policy.max_iterations)
        return move.park("maxIterations",
                         with_cause(fmt::format("the limit of {} was reached",
                                                count_of(move.policy.max_iterations, "iteration")),
                                    task));
    if (!move.policy.has_fixer)
        return move.park("no-fixer", with_cause("there is work to do, and no fixer", task));
    if (task.fruitless_runs >= most_fruitless_runs)
        return task.fixer_failure.empty()
                   ? move.park("fixer-pushed-nothing", with_cause("the fixer pushed nothing, twice", task))
                   : move.park("fixer-failed", with_cause("the fixer " + task.fixer_failure, task));

    if (!task.context.empty() || task.fruitless_runs > 0) {
        ++task.iterations;
        ++task.counters["iterations_total"];
    }
    if (!task.is_guarded)
        task.edits_before_fixer = seen.protected_edits;
    task.is_guarded = true;
    task.tip_before_fixer = seen.branch_tip;
    task.fixer = Fixer::asked;
    task.detail = "waiting for the fixer";
    move.step.needs_fixer = true;
}

// Green counts once the same checks have been green for a while: more may be about to register.
bool has_held_steady(Transition &move, const Ci &ci) {
    Task &task = move.step.task;
    Watch &watch = task.watch;
    if (watch.steady == ci.signature && move.now - watch.steady_since >= move.policy.settle)
        return true;
    if (watch.steady != ci.signature) {
        // The first green always gets its time, however late it is seen.
        if (watch.steady.empty())
            task.deadline = std::max(task.deadline, move.now + move.policy.settle + move.policy.poll);
        watch.steady = ci.signature;
        watch.steady_since = move.now;
    }
    move.wait("CI is green, and must stay so", watch.steady_since + move.policy.settle - move.now);
    return false;
}

Duration grace_left(const Transition &move) {
    return move.step.task.watch.since + move.policy.ci_grace - move.now;
}

// Returns whether the failure is being dealt with by running it again.
bool rerun_flaky(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    Watch &watch = task.watch;
    if (watch.rerun_of == seen.ci.signature) {
        if (move.now - watch.rerun_at >= std::max(move.policy.ci_grace, 2 * move.policy.poll))
            return false;
        move.wait("the flaky jobs have not started again");
        return true;
    }
    if (!seen.only_flaky || watch.reruns >= move.policy.max_reruns)
        return false;
    if (!seen.ci.awaited.empty()) {
        move.wait("flaky jobs can be run again once these finish: " + abridge(seen.ci.awaited));
        return true;
    }
    ++watch.reruns;
    ++task.counters["reruns_total"];
    watch.rerun_of = seen.ci.signature;
    watch.rerun_at = move.now;
    task.deadline = move.now + move.policy.deadline;
    Action action{Action::Kind::rerun, {task.phase == TG_PHASE_MRCI ? task.pull : 0}, "", seen.judged_commit};
    for (const Check &check : seen.ci.failed)
        action.jobs.push_back(std::to_string(check.id));
    task.outbox.push_back(std::move(action));
    return true;
}

void note_ci(Task &task, const Ci &ci) {
    if (ci.state != TG_CI_SUCCESS && !task.watch.steady.empty())
        task.watch.steady = "interrupted";
    if (ci.state != TG_CI_FAILURE)
        task.watch.rerun_of.clear();
}

bool has_all(const Strings &names, const Checks &checks) {
    return std::ranges::all_of(checks, [&](const Check &check) {
        return check.state == Check::State::cancelled || std::ranges::count(names, check.name) > 0;
    });
}

void answer_red_main(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    Strings suspects = names_of(seen.parent_ci.failed);
    if (has_all(suspects, seen.ci.failed))
        return move.park("main-already-red", fmt::format("{} was failing before this change landed: {}",
                                                         task.base, abridge(names_of(seen.ci.failed), 10)));
    suspects.insert(suspects.end(), seen.parent_ci.awaited.begin(), seen.parent_ci.awaited.end());
    if (has_all(suspects, seen.ci.failed) && move.now < task.deadline)
        return move.wait("CI failed, and the same checks have not finished on the parent commit");

    if (task.issue.number != 0)
        task.outbox.push_back({Action::Kind::reopen_issue, task.issue});
    move.hand_to_fixer(red_main_context(task, seen.judged_commit, seen.ci));
    // A squashed branch that is proposed again merges as an empty commit.
    move.take_new_branch();
    task.pull = task.updates = 0;
    task.is_guarded = task.had_no_ci = false;
    task.optional_checks.clear();
    task.watch = {};
}

} // namespace

void implement(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    if (task.base.empty())
        task.base = seen.default_branch;
    if (seen.issue) {
        task.title = seen.issue->title;
        task.body = seen.issue->body;
    }
    if (seen.pull_from_branch != 0)
        return move.take_pull(seen.pull_from_branch);
    // The fixer has pushed, or somebody else has since the failure.
    if (seen.pull && seen.pull->head != task.head)
        return move.judge_fixers_work();

    const bool has_commits = !seen.branch_tip.empty() && seen.branch_tip != seen.base_tip;
    if (task.fixer == Fixer::idle) {
        const bool is_leftover = !seen.pull && has_commits && !task.is_guarded;
        if (is_leftover && task.branches < most_branches)
            return move.take_new_branch();
        return ask_fixer(move, seen);
    }

    if (seen.pull && !seen.branch_tip.empty() && seen.branch_tip != task.tip_before_fixer)
        return move.wait("the pull request does not show the push yet", std::chrono::seconds(2));
    if (!seen.pull && has_commits && task.fixer != Fixer::failed) {
        move.step.action = {Action::Kind::open_pull};
    } else if (task.fixer == Fixer::asked) {
        // The babysitter was stopped while the fixer ran. That iteration has been counted.
        if (!move.policy.has_fixer)
            return move.park("no-fixer", with_cause("there is work to do, and no fixer", task));
        move.step.needs_fixer = true;
    } else {
        ++task.fruitless_runs;
        task.fixer = Fixer::idle;
        task.detail = "the fixer " + (task.fixer_failure.empty() ? "pushed nothing" : task.fixer_failure);
        move.step.wait = task.fruitless_runs < most_fruitless_runs ? move.policy.poll : Duration();
    }
}

void await_pull_ci(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    const Ci &ci = seen.ci;
    if (!task.watch.commit.empty() && task.watch.commit != task.head)
        task.deadline = move.now + move.policy.deadline;
    move.watch(task.head);
    note_ci(task, ci);
    task.optional_checks = ci.ignored;
    task.had_no_ci = ci.state == TG_CI_NONE && grace_left(move) <= Duration();

    if (ci.state == TG_CI_FAILURE) {
        if (!rerun_flaky(move, seen))
            move.hand_to_fixer(failure_context(task, ci));
    } else if (ci.state == TG_CI_SUCCESS) {
        if (has_held_steady(move, ci))
            move.enter(TG_PHASE_MERGE);
    } else if (task.had_no_ci) {
        move.enter(TG_PHASE_MERGE);
    } else if (ci.state == TG_CI_NONE) {
        move.wait("no check has registered yet", grace_left(move));
    } else if (seen.pull->obstacle == Pull::Obstacle::conflict && grace_left(move) <= Duration()) {
        // GitHub starts no checks on a pull request that conflicts.
        move.hand_to_fixer(conflict_context(task, ""));
    } else {
        move.wait("waiting for " + abridge(ci.awaited));
    }
}

void update_branch(Transition &move) {
    Task &task = move.step.task;
    if (task.watch.update_sent)
        move.wait("the branch is being updated");
    else if (task.updates >= most_updates)
        move.park("always-behind",
                  fmt::format("the branch fell behind {} {} times", task.base, most_updates));
    else
        move.step.action = {Action::Kind::update_branch};
}

void merge(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    const Pull &pull = *seen.pull;
    const bool is_as_judged = task.had_no_ci
                                  ? seen.ci.state == TG_CI_NONE
                                  : seen.ci.state == TG_CI_SUCCESS && seen.ci.signature == task.watch.steady;
    if (pull.head != task.watch.commit || !is_as_judged) {
        if (task.watch.merge_sent)
            move.withdraw_merge();
        move.watch(pull.head);
        task.watch.steady.clear();
        return move.enter(TG_PHASE_MRCI);
    }
    if (pull.obstacle == Pull::Obstacle::conflict)
        return move.hand_to_fixer(conflict_context(task, ""));
    if (!seen.merge_failure.empty()) {
        task.watch.merge_sent = false;
        return move.wait("the merge failed: " + seen.merge_failure);
    }

    if (task.watch.merge_sent)
        move.wait("the forge has accepted the merge, and has not made it yet");
    else if (task.had_no_ci && !move.policy.needs_approval)
        move.wait("no check ran, and the policy green-ci needs green CI");
    else if (pull.obstacle == Pull::Obstacle::draft)
        move.wait("the pull request is a draft");
    else if (pull.obstacle == Pull::Obstacle::behind)
        update_branch(move);
    else if (move.policy.needs_approval && !seen.approved && task.approved_head != pull.head)
        move.wait("waiting for a person to approve " + pull.head);
    else
        move.step.action = {Action::Kind::merge};
}

void await_main_ci(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    const Ci &ci = seen.ci;
    move.watch(task.merge_commit);
    note_ci(task, ci);
    if (ci.state == TG_CI_SUCCESS) {
        if (has_held_steady(move, ci))
            move.finish(fmt::format("CI on {} is green at {}", task.base, seen.judged_commit));
    } else if (ci.state == TG_CI_FAILURE && !ci.only_cancelled) {
        if (!rerun_flaky(move, seen))
            answer_red_main(move, seen);
    } else if (!ci.awaited.empty()) {
        move.wait("waiting for " + abridge(ci.awaited));
    } else if (grace_left(move) > Duration()) {
        move.wait("no check has finished on the landed commit", grace_left(move));
    } else if (ci.state == TG_CI_NONE && task.had_no_ci && move.policy.needs_approval) {
        task.warnings.emplace_back("no check ran, before or after the merge");
        move.finish("no check ran, before or after the merge");
    } else {
        move.wait("no run has finished on the landed commit, or on one after it");
    }
}

} // namespace tg::babysit
