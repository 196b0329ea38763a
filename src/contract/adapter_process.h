#pragma once

#include <condition_variable>
#include <future>
#include <mutex>

#include "base/process.h"

namespace tg::contract {

// A child that answers each line with a line.
class AdapterProcess {
public:
    // Its standard error goes to `errors_fd`, or nowhere if that is 0.
    AdapterProcess(const Strings &command, int errors_fd, Cancel *cancel);
    AdapterProcess(const AdapterProcess &) = delete;
    AdapterProcess &operator=(const AdapterProcess &) = delete;
    ~AdapterProcess();

    // Gives all that has arrived once it holds a line. Throws if the child ends or takes too long.
    std::string ask(std::string_view line, Duration timeout);

private:
    void receive(std::string_view bytes);
    void require_time(Instant deadline, Duration timeout);
    bool has_ended(Duration wait = Duration()) const;

    Cancel *cancel_;
    Cancel stop_;
    TempDirectory scratch_;
    Fd requests_;
    bool answering_ = false;

    std::mutex mutex_;
    std::condition_variable arrival_;
    std::string received_;
    bool has_line_ = false;

    std::shared_future<ExitStatus> exit_;
};

} // namespace tg::contract
