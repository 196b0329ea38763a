#include "contract/adapter_process.h"

#include <climits>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "base/error.h"

namespace tg::contract {
namespace {

using namespace std::chrono_literals;

constexpr Duration poll_interval = 20ms;
constexpr Duration time_to_exit = 3s;
constexpr size_t longest_reply = size_t{64} << 20;

} // namespace

AdapterProcess::AdapterProcess(const Strings &command, int errors_fd, Cancel *cancel) : cancel_(cancel) {
    if (command.empty())
        fail(TG_ERROR_ARGUMENT, "no adapter command was given");
    // run_process gives a child all its input at once, so the requests go through a named pipe.
    const Path pipe = scratch_.path() / "requests";
    if (mkfifo(pipe.c_str(), 0600) != 0)
        fail_errno("create", pipe.native());
    requests_ = open_file(pipe, O_RDWR);
    Command shell{{"/bin/sh", "-c", R"(pipe=$1; shift; exec "$@" <"$pipe")", "adapter", pipe.native()}};
    shell.arguments.insert(shell.arguments.end(), command.begin(), command.end());
    const auto pass_on = [errors_fd](std::string_view bytes) {
        if (errors_fd != 0)
            write_all(errors_fd, bytes, "the adapter's standard error");
    };
    exit_ = std::async(std::launch::async, [this, shell, pass_on] {
        return run_process(shell, {[this](std::string_view bytes) { receive(bytes); }, pass_on, &stop_});
    });
}

// The end of its input is the sign to clean up and exit.
AdapterProcess::~AdapterProcess() {
    requests_.close();
    if (answering_ || !has_ended(time_to_exit))
        stop_.request(0);
    exit_.wait();
}

bool AdapterProcess::has_ended(Duration wait) const {
    return exit_.wait_for(wait) == std::future_status::ready;
}

void AdapterProcess::receive(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    if (received_.size() + bytes.size() > longest_reply)
        fail(TG_ERROR_LIMIT, "the adapter's reply is longer than {} bytes", longest_reply);
    received_ += bytes;
    has_line_ |= contains(bytes, "\n");
    if (has_line_)
        arrival_.notify_one();
}

void AdapterProcess::require_time(Instant deadline, Duration timeout) {
    checkpoint(cancel_);
    if (now() >= deadline)
        fail(TG_ERROR_IO, "the adapter gave no reply within {} ms; does it flush each line?",
             timeout.count());
}

std::string AdapterProcess::ask(std::string_view line, Duration timeout) {
    const Instant deadline = now() + timeout;
    answering_ = true;
    // No more at a time than is sure to fit, so that a child that has stopped reading cannot block us.
    while (!line.empty() && !has_ended()) {
        require_time(deadline, timeout);
        pollfd writable{requests_.get(), POLLOUT, 0};
        if (poll(&writable, 1, poll_interval.count()) == 1) {
            const std::string_view piece = line.substr(0, PIPE_BUF);
            write_all(requests_.get(), piece, "a request to the adapter");
            line.remove_prefix(piece.size());
        }
    }
    std::unique_lock lock(mutex_);
    while (!arrival_.wait_for(lock, poll_interval, [&] { return has_line_; })) {
        if (has_ended())
            fail(TG_ERROR_IO, "the adapter {} before it replied", exit_.get().describe());
        require_time(deadline, timeout);
    }
    has_line_ = false;
    answering_ = false;
    return std::exchange(received_, {});
}

} // namespace tg::contract
