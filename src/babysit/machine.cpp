#include "babysit/machine.h"

#include <algorithm>

#include "babysit/transition.h"
#include "babysit/wording.h"
#include "base/error.h"

namespace tg::babysit {
namespace {

using Kind = Outcome::Kind;

// Returns whether the pull request is still ours to drive.
bool follow_pull(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    const Pull &pull = *seen.pull;
    task.branch = pull.branch;
    task.base = pull.base;
    if (task.phase != TG_PHASE_IMPLEMENT)
        task.head = pull.head;
    if (task.title.empty() && task.issue.number == 0) {
        task.title = pull.title;
        task.body = pull.body;
    }
    task.may_auto_merge = seen.by_bot && pull.may_auto_merge;

    if (!seen.by_bot)
        move.park("not-bot-authored", fmt::format("the author, {}, is not the bot", pull.author));
    else if (pull.state == Pull::State::closed)
        move.park_silently("closed", "the pull request was closed without being merged");
    else if (pull.state == Pull::State::merged && pull.merge_commit.empty())
        move.wait("the forge has not said which commit landed");
    else if (pull.state == Pull::State::merged)
        move.land(pull.merge_commit);
    else if (task.is_guarded && seen.protected_edits != task.edits_before_fixer)
        move.park("protected-path", describe_edits(task.edits_before_fixer, seen.protected_edits));
    else
        return true;
    return false;
}

void notice_person(Transition &move, const Sighting &seen) {
    Task &task = move.step.task;
    if (!awaits_person(task) || !seen.pull || !seen.by_bot)
        return;
    if (seen.pull->state == Pull::State::merged && !seen.pull->merge_commit.empty()) {
        task.base = seen.pull->base;
        move.land(seen.pull->merge_commit);
    } else if (seen.pull->state == Pull::State::closed) {
        task.reason = "closed";
        task.detail = "the pull request was closed without being merged";
    }
}

void record_outbox(Transition &move, const Outcome &outcome) {
    Task &task = move.step.task;
    if (outcome.kind == Kind::unavailable && move.now < task.deadline) {
        move.step.wait = std::max(move.policy.poll, outcome.retry_after);
        task.not_before = move.now + outcome.retry_after;
        return;
    }
    const Action action = std::move(task.outbox.front());
    task.outbox.erase(task.outbox.begin());
    if (outcome.kind == Kind::done || outcome.kind == Kind::accepted)
        return;
    task.warnings.push_back(fmt::format("could not {}: {}", describe_action(action, task), outcome.text));
    if (action.kind == Action::Kind::rerun) {
        task.watch.reruns = move.policy.max_reruns;
        task.watch.rerun_of.clear();
    }
}

void record_success(Transition &move, Action::Kind action, const Outcome &outcome) {
    Task &task = move.step.task;
    if (action == Action::Kind::merge && outcome.kind == Kind::done) {
        move.land(outcome.text);
    } else if (action == Action::Kind::merge) {
        task.watch.merge_sent = true;
        task.watch.merge_ticket = outcome.text;
    } else if (action == Action::Kind::update_branch) {
        task.watch.update_sent = true;
        ++task.updates;
    } else if (outcome.number != 0) {
        move.take_pull(outcome.number);
    } else {
        move.wait("the new pull request is not listed yet", std::chrono::seconds(1));
    }
}

} // namespace

Task start_task(int64_t pull, const Thread &issue, const Policy &policy, Moment now) {
    Transition move{{}, policy, now};
    Task &task = move.step.task;
    task.first_pull = task.pull = task.last_pull = pull;
    task.issue = issue;
    task.started = task.entered = now;
    task.deadline = now + policy.deadline;
    if (pull != 0)
        task.phase = TG_PHASE_MRCI;
    else
        move.take_new_branch();
    return std::move(task);
}

bool awaits_person(const Task &task) {
    return task.phase == TG_PHASE_PARKED && task.pull != 0 && task.merge_commit.empty() &&
           task.reason != "not-bot-authored";
}

Step advance(Task task, const Sighting &seen, const Policy &policy, Moment now) {
    const tg_phase phase = task.phase;
    Transition move{{std::move(task)}, policy, now};
    if (move.step.task.has_ended())
        notice_person(move, seen);
    else if (!seen.trouble.empty())
        move.wait_out(seen.trouble, seen.retry_after);
    else if (phase == TG_PHASE_MAIN_CI)
        await_main_ci(move, seen);
    else if (!seen.pull || follow_pull(move, seen))
        (phase == TG_PHASE_IMPLEMENT ? implement
         : phase == TG_PHASE_MRCI    ? await_pull_ci
                                     : merge)(move, seen);
    return std::move(move.step);
}

Step record_outcome(Task task, Action::Kind action, const Outcome &outcome, const Policy &policy,
                    Moment now) {
    Transition move{{std::move(task)}, policy, now};
    if (action >= Action::Kind::comment)
        record_outbox(move, outcome);
    else if (outcome.kind == Kind::done || outcome.kind == Kind::accepted)
        record_success(move, action, outcome);
    else if (outcome.kind == Kind::conflict)
        move.hand_to_fixer(conflict_context(move.step.task, outcome.text));
    else if (outcome.kind == Kind::behind && action == Action::Kind::merge)
        update_branch(move);
    else
        move.wait_out(
            fmt::format("could not {}: {}", describe_action({action}, move.step.task), outcome.text),
            outcome.retry_after);
    return std::move(move.step);
}

Task record_fixer(Task task, std::string_view failure, const Policy &policy, Moment now) {
    if (task.fixer != Fixer::asked)
        fail(TG_ERROR_ARGUMENT, "the babysitter has not asked for the fixer");
    task.fixer = failure.empty() ? Fixer::succeeded : Fixer::failed;
    task.fixer_failure = failure;
    task.deadline = now + policy.deadline;
    return task;
}

Task resume(Task task, const Policy &policy, Moment now) {
    if (task.phase != TG_PHASE_PARKED)
        return task;
    // Resuming is how a person vouches for the edits.
    if (task.reason == "protected-path")
        task.is_guarded = false;
    ++task.resumes;
    task.iterations_at_resume = task.iterations;
    task.fruitless_runs = task.updates = 0;
    task.watch = {};
    if (task.pull != 0)
        task.context.clear();
    const tg_phase phase = task.pull == 0              ? TG_PHASE_IMPLEMENT
                           : task.merge_commit.empty() ? TG_PHASE_MRCI
                                                       : TG_PHASE_MAIN_CI;
    Transition move{{std::move(task)}, policy, now};
    move.enter(phase);
    return std::move(move.step.task);
}

} // namespace tg::babysit
