#include <algorithm>
#include <set>

#include "babysit/babysitter.h"
#include "babysit/observer.h"
#include "babysit/wording.h"
#include "net/unavailable.h"

namespace tg::babysit {
namespace {

// Jobs that were started again before a crash are no longer among the failed ones.
Outcome rerun(const Action &action, const Task &task, Forge &forge) {
    std::set<int64_t> runs;
    for (const Check &check : read_ci(task, forge, action.key, action.thread.number).failed)
        if (std::ranges::count(action.jobs, std::to_string(check.id)) > 0)
            runs.insert(check.run);
    for (const int64_t run : runs)
        if (Outcome outcome = forge.rerun(run); outcome.kind != Outcome::Kind::done)
            return outcome;
    return {};
}

// Each of these is harmless to repeat, because a crash can come between doing it and recording it.
Outcome perform(const Action &action, const Task &task, const Sighting &seen, Forge &forge,
                const Policy &policy) {
    switch (action.kind) {
    case Action::Kind::open_pull:
        return forge.open_pull(proposal_for(task));
    case Action::Kind::merge:
        return forge.merge(*seen.pull, policy.merge_method);
    case Action::Kind::update_branch:
        return forge.update_branch(*seen.pull);
    case Action::Kind::comment:
        if (forge.has_comment(action.thread, action.key))
            return {};
        return forge.comment(action.thread, action.text + "\n" + action.key);
    case Action::Kind::close_issue:
    case Action::Kind::reopen_issue:
        return forge.set_issue_open(action.thread, action.kind == Action::Kind::reopen_issue);
    case Action::Kind::withdraw:
        return forge.withdraw(action.thread.number);
    case Action::Kind::rerun:
        break;
    }
    return rerun(action, task, forge);
}

// Nullopt if `body` ends well, and otherwise the trouble, if it is of a kind that may pass.
template <typename Body>
std::optional<Outcome> trouble_in(Progress &progress, Body &&body) {
    try {
        body();
        return std::nullopt;
    } catch (const net::Unavailable &trouble) {
        if (trouble.http_status == 0)
            progress.silence = trouble.what();
        return Outcome{Outcome::Kind::unavailable, trouble.what(), trouble.retry_after};
    } catch (const forge::Missing &) {
        throw;
    } catch (const Error &error) {
        // A new commit can take a moment to reach every replica.
        if (error.status() != TG_ERROR_NOT_FOUND)
            throw;
        return Outcome{Outcome::Kind::unavailable, error.what()};
    }
}

} // namespace

Progress step(Babysitter &babysitter, Forge &forge, Moment now) {
    const Task &task = babysitter.task;
    const Policy &policy = babysitter.policy;
    std::string repository = forge.address();
    if (!task.repository.empty() && task.repository != repository)
        fail(TG_ERROR_ARGUMENT, "the saved task is for {}, not {}", printable(task.repository), repository);
    if (task.is_finished() && !awaits_person(task))
        return {};
    if (now < task.not_before)
        return {task.not_before - now};

    Progress progress;
    Sighting seen;
    Step next;
    if (task.outbox.empty()) {
        if (const auto trouble = trouble_in(
                progress, [&] { seen = observe(task, forge, policy, babysitter.quarantine, now); }))
            seen = {trouble->text, trouble->retry_after};
        next = advance(task, seen, policy, now);
    } else {
        next = {task, task.outbox.front()};
    }

    while (next.action && !babysitter.dry_run) {
        Outcome outcome;
        if (auto trouble = trouble_in(
                progress, [&] { outcome = perform(*next.action, next.task, seen, forge, policy); }))
            outcome = std::move(*trouble);
        next = record_outcome(std::move(next.task), next.action->kind, outcome, policy, now);
    }
    if (next.action)
        babysitter.withheld = describe_action(*next.action, next.task);

    babysitter.task = std::move(next.task);
    babysitter.task.repository = std::move(repository);
    babysitter.prompt = next.needs_fixer ? fixer_prompt(task) : "";
    progress.wait = next.wait;
    progress.needs_fixer = next.needs_fixer;
    return progress;
}

} // namespace tg::babysit
