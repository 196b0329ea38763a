#include "babysit/transition.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "babysit/wording.h"
#include "base/hash.h"

namespace tg::babysit {
namespace {

void add_timing(Task &task, const std::string &name, Duration time) {
    task.counters[name + "_milliseconds_sum"] += std::max<int64_t>(time.count(), 0);
    ++task.counters[name + "_milliseconds_count"];
}

// The marker depends on the occasion alone, so that even a babysitter that lost its state says it once.
void queue_comment(Task &task, const Thread &thread, std::string text) {
    const std::string occasion =
        fmt::format("{} {} {} {} {}", task.reason, task.last_pull,
                    task.merge_commit.empty() ? task.head : task.merge_commit, task.branch, task.resumes);
    task.outbox.push_back({Action::Kind::comment, thread, std::move(text),
                           fmt::format("<!-- truegreen {} -->", hash_bytes(occasion).hex())});
}

} // namespace

std::string_view phase_name(tg_phase phase) {
    return std::array{"Implement", "MRCI", "Merge", "MainCI", "Done", "Parked"}.at(phase);
}

void Transition::enter(tg_phase phase) {
    Task &task = step.task;
    ++task.counters[fmt::format(R"(transitions_total{{from="{}",to="{}"}})", phase_name(task.phase),
                                phase_name(phase))];
    if (task.phase == TG_PHASE_MRCI)
        add_timing(task, "ci_wait", now - task.entered);
    task.phase = phase;
    if (task.has_ended())
        add_timing(task, "lifecycle", now - task.started);
    task.entered = now;
    task.deadline = now + policy.deadline;
    task.reason.clear();
    task.detail.clear();
    task.fixer = Fixer::idle;
}

void Transition::wait(std::string what_for, Duration at_most) {
    Task &task = step.task;
    if (now >= task.deadline)
        return park("deadline",
                    fmt::format("the deadline passed in {}: {}", phase_name(task.phase), what_for));
    task.detail = std::move(what_for);
    step.wait = std::min({policy.poll, at_most, task.deadline - now});
}

void Transition::wait_out(std::string trouble, Duration retry_after) {
    wait(std::move(trouble));
    step.wait = std::max(step.wait, retry_after);
    step.task.not_before = now + retry_after;
}

void Transition::park_silently(std::string_view reason, std::string detail) {
    enter(TG_PHASE_PARKED);
    step.task.reason = reason;
    step.task.detail = std::move(detail);
    ++step.task.counters[fmt::format(R"(giveups_total{{reason="{}"}})", reason)];
}

void Transition::park(std::string_view reason, std::string detail) {
    Task &task = step.task;
    withdraw_merge();
    park_silently(reason, std::move(detail));
    const bool on_issue = task.pull == 0 && task.issue.number != 0;
    queue_comment(task, on_issue ? task.issue : Thread{task.last_pull}, parking_comment(task));
}

void Transition::finish(const std::string &detail) {
    Task &task = step.task;
    enter(TG_PHASE_DONE);
    task.detail = detail;
    queue_comment(task, task.issue.number != 0 ? task.issue : Thread{task.pull}, closing_comment(task));
    if (task.issue.number != 0)
        task.outbox.push_back({Action::Kind::close_issue, task.issue});
}

void Transition::hand_to_fixer(std::string context) {
    withdraw_merge();
    enter(TG_PHASE_IMPLEMENT);
    step.task.context = std::move(context);
}

void Transition::land(const std::string &commit) {
    Task &task = step.task;
    task.merge_commit = commit;
    task.may_auto_merge = false;
    task.context.clear();
    task.watch = {commit, now};
    enter(TG_PHASE_MAIN_CI);
}

void Transition::take_new_branch() {
    Task &task = step.task;
    task.branch = task.issue.number != 0 ? fmt::format("truegreen/issue-{}", task.issue.number)
                                         : fmt::format("truegreen/after-{}", task.first_pull);
    // The same number in another repository is another issue.
    if (!task.issue.repo.empty())
        task.branch += "-" + hash_bytes(task.issue.repo).hex().substr(0, 6);
    if (++task.branches > 1)
        task.branch += fmt::format("-{}", task.branches);
}

void Transition::take_pull(int64_t number) {
    Task &task = step.task;
    task.pull = task.last_pull = number;
    task.merge_commit.clear();
    // Even one that was found open may be the work of a fixer that an earlier babysitter ran.
    task.is_guarded = true;
    task.edits_before_fixer.clear();
    judge_fixers_work();
}

void Transition::judge_fixers_work() {
    step.task.context.clear();
    step.task.fruitless_runs = 0;
    enter(TG_PHASE_MRCI);
}

void Transition::watch(const std::string &commit) {
    if (step.task.watch.commit != commit)
        step.task.watch = {commit, now};
}

// Whatever is left armed would merge later, with nobody judging it.
void Transition::withdraw_merge() {
    Task &task = step.task;
    if (task.pull != 0 && (task.watch.merge_sent || task.may_auto_merge))
        task.outbox.push_back({Action::Kind::withdraw, {task.pull}});
    task.watch.merge_sent = task.may_auto_merge = false;
}

} // namespace tg::babysit
