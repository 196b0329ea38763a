#include "base/task.h"

#include "base/error.h"

namespace tg {
namespace {

// Suspends a task until the caller has done an action.
struct Handover {
    Action *action;
    std::vector<Task<>> *branches = nullptr;
    Lane *lane = nullptr;

    static bool await_ready() noexcept { return false; }
    template <typename Promise>
    void await_suspend(std::coroutine_handle<Promise> task) {
        lane = task.promise().lane;
        if (branches != nullptr && lane->is_branch)
            fail(TG_ERROR_INTERNAL, "only lane 0 can open lanes");
        lane->wait_ends = now() + action->wait;
        lane->action = std::move(*action);
        lane->branches = branches;
    }
    static void await_resume() noexcept {}
};

} // namespace

Task<Reply> call(std::string name, Fields fields) {
    Action action{TG_ACTION_CALL, std::move(name), std::move(fields)};
    Handover handover{&action};
    co_await handover;
    co_return *std::exchange(handover.lane->reply, std::nullopt);
}

Task<> wait_for(Duration duration) {
    Action action{.kind = TG_ACTION_WAIT, .wait = std::max(duration, Duration())};
    Handover handover{&action};
    co_await handover;
}

Task<> in_parallel(std::vector<Task<>> tasks) {
    if (tasks.size() > TG_MAX_LANES)
        fail(TG_ERROR_LIMIT, "a check can have {} lanes, not {}", TG_MAX_LANES, tasks.size());
    Action action{.kind = TG_ACTION_PARALLEL, .lanes = tasks.size()};
    Handover handover{&action, &tasks};
    co_await handover;
    for (Task<> &task : tasks)
        task.await_resume();
}

} // namespace tg
