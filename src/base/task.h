// Coroutines, so that a check which the caller drives reads as straight-line code:
//
//     Task<Findings> check(std::string name) {
//         const Reply reply = co_await call("get", Fields().add("name", name));
//         co_await wait_for(1s);
//         co_return co_await judge(reply);
//     }
//
// A task starts when it is awaited. The outermost one outlives its maker, so it takes its arguments by
// value, and a lambda that captures is never a task. g++ 12 miscompiles two things: braced temporaries
// inside a co_await expression (name them first), and co_await within `?:`, `&&`, `||` or a condition.
#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include <truegreen/checker.h>

#include "base/clock.h"
#include "base/fields.h"

namespace tg {

struct Action {
    tg_action_kind kind = TG_ACTION_DONE;
    std::string name{};
    Fields fields{};
    Duration wait{};
    size_t lanes = 0;
};

struct Reply {
    tg_reply_status status = TG_REPLY_OK;
    std::string message{};
    Fields fields{};

    bool ok() const { return status == TG_REPLY_OK; }
};

template <typename T = void>
class Task;

// What the tasks that await one another share with the checker that steps them.
struct Lane {
    // Tasks hand over through this rather than resume each other, so the stack never grows.
    std::coroutine_handle<> runnable;
    std::optional<Action> action;
    std::optional<Reply> reply;
    std::vector<Task<>> *branches = nullptr;
    Instant wait_ends;
    bool is_branch = false;
    std::atomic<bool> ended = false;
};

struct TaskFrame {
    Lane *lane = nullptr;
    std::coroutine_handle<> awaiter;
    std::exception_ptr failure;

    static std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() const noexcept {
        lane->runnable = awaiter;
        return {};
    }
    void unhandled_exception() noexcept { failure = std::current_exception(); }
};

template <typename T>
struct TaskResult : TaskFrame {
    std::optional<T> value;
    void return_value(T result) { value.emplace(std::move(result)); }
};

template <>
struct TaskResult<void> : TaskFrame {
    static void return_void() {}
};

template <typename T>
class [[nodiscard]] Task {
public:
    struct promise_type : TaskResult<T> {
        Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    };

    Task(Task &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    Task &operator=(Task &&other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Task() {
        if (handle_)
            handle_.destroy();
    }

    void start(Lane &lane, std::coroutine_handle<> awaiter = nullptr) {
        handle_.promise().lane = &lane;
        handle_.promise().awaiter = awaiter;
        lane.runnable = handle_;
    }

    static bool await_ready() noexcept { return false; }
    template <typename Promise>
    void await_suspend(std::coroutine_handle<Promise> awaiter) {
        start(*awaiter.promise().lane, awaiter);
    }
    T await_resume() {
        if (handle_.promise().failure)
            std::rethrow_exception(handle_.promise().failure);
        if constexpr (!std::is_void_v<T>)
            return std::move(*handle_.promise().value);
    }

private:
    explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

    std::coroutine_handle<promise_type> handle_;
};

// Asks the caller to do something, and gives what it answered.
Task<Reply> call(std::string name, Fields fields = Fields());

// Resumes only once that much time has really passed.
Task<> wait_for(Duration duration);

// Runs each task in a lane, on the caller's threads, and then throws the first failure. Only in lane 0.
Task<> in_parallel(std::vector<Task<>> tasks);

} // namespace tg
