#include "base/checker.h"

#include <algorithm>
#include <future>
#include <thread>

#include "base/error.h"

namespace tg {
namespace {

bool awaits_reply(const Lane &lane) {
    return lane.action && lane.action->kind == TG_ACTION_CALL && !lane.reply;
}

void drive_lane(Checker &checker, size_t lane, const Perform &perform, Cancel *cancel) {
    constexpr Duration longest_sleep(20);
    for (;;) {
        checkpoint(cancel);
        const Action &action = checker.next(lane);
        if (action.kind == TG_ACTION_DONE)
            return;
        if (action.kind == TG_ACTION_CALL)
            checker.reply(lane, perform(action));
        if (action.kind == TG_ACTION_WAIT)
            std::this_thread::sleep_for(std::min(action.wait, longest_sleep));
        std::vector<std::future<void>> branches;
        for (size_t branch = 1; branch <= action.lanes; ++branch)
            branches.push_back(std::async(std::launch::async,
                                          [&, branch] { drive_lane(checker, branch, perform, cancel); }));
        for (std::future<void> &branch : branches)
            branch.get();
    }
}

} // namespace

Checker::Checker(Task<Findings> check, Options options)
    : options_(std::move(options)), check_(std::move(check)) {
    check_.start(main_);
}

Lane &Checker::lane_at(size_t index) {
    if (index > branches_.size())
        fail(TG_ERROR_ARGUMENT, "the checker has no lane {}", index);
    return index == 0 ? main_ : branches_[index - 1];
}

void Checker::require_answered(const Lane &lane) const {
    if (awaits_reply(lane))
        fail(TG_ERROR_ARGUMENT, "the call '{}' has no reply yet", lane.action->name);
    if (&lane == &main_ &&
        !std::ranges::all_of(branches_, [](const Lane &branch) -> bool { return branch.ended; }))
        fail(TG_ERROR_ARGUMENT, "lane 0 cannot go on until the other lanes are done");
}

const Action &Checker::next(size_t index) {
    static const Action done;
    Lane &lane = lane_at(index);
    if (lane.ended)
        return done;
    require_answered(lane);
    if (lane.action && lane.action->kind == TG_ACTION_WAIT) {
        lane.action->wait = std::chrono::ceil<Duration>(lane.wait_ends - now());
        if (lane.action->wait > Duration())
            return *lane.action;
    }
    if (index == 0)
        branches_.clear();
    lane.action.reset();
    while (lane.runnable && !lane.action)
        lane.runnable.resume();
    if (!lane.action) {
        lane.ended = true;
        if (index == 0)
            collect();
        return done;
    }
    if (lane.action->kind == TG_ACTION_PARALLEL)
        open_branches();
    return *lane.action;
}

void Checker::open_branches() {
    try {
        for (Task<> &task : *main_.branches) {
            task.start(branches_.emplace_back());
            branches_.back().is_branch = true;
        }
    } catch (...) {
        main_.ended = true;
        throw;
    }
}

void Checker::collect() {
    try {
        findings_ = check_.await_resume();
    } catch (const std::exception &failure) {
        failure_ = failure.what();
        throw;
    }
}

const Action &Checker::open_call(size_t index) {
    const Lane &lane = lane_at(index);
    if (!awaits_reply(lane))
        fail(TG_ERROR_ARGUMENT, "lane {} has no call to reply to", index);
    return *lane.action;
}

void Checker::reply(size_t index, Reply reply) {
    if (reply.status < TG_REPLY_OK || reply.status > TG_REPLY_UNSUPPORTED)
        fail(TG_ERROR_ARGUMENT, "a reply's status is ok, error or unsupported");
    open_call(index);
    lane_at(index).reply = std::move(reply);
}

Findings Checker::finish() const {
    if (findings_)
        return *findings_;
    const auto branch = std::ranges::find_if(branches_, awaits_reply);
    const Lane &stalled = branch != branches_.end() ? *branch : main_;
    std::string cause = failure_.empty() ? "the check was not driven to its end" : failure_;
    if (awaits_reply(stalled))
        cause = fmt::format("the call '{}' was never answered", stalled.action->name);
    Findings findings = unjudged(cause);
    conclude(findings, options_, false);
    return findings;
}

Findings drive(Checker &checker, const Perform &perform, Cancel *cancel) {
    drive_lane(checker, 0, perform, cancel);
    return checker.finish();
}

} // namespace tg
