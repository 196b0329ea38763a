#pragma once

#include <atomic>
#include <csignal>

#include "invocation.h"

namespace cli {

// A child has a process group of its own, so the terminal's signals reach it only through a cancel token.
class ForwardedSignals {
public:
    ForwardedSignals() {
        target_ = cancel_.get();
        for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
            if (std::signal(number, forward) == SIG_IGN && number == SIGHUP)
                std::signal(number, SIG_IGN); // under nohup
    }
    ForwardedSignals(const ForwardedSignals &) = delete;
    ForwardedSignals &operator=(const ForwardedSignals &) = delete;
    ~ForwardedSignals() { target_ = nullptr; }

    tg_cancel *cancel() const { return cancel_.get(); }

private:
    static void forward(int number) { tg_cancel_request(target_, number); }

    static inline std::atomic<tg_cancel *> target_;
    Owned<tg_cancel> cancel_ = make(tg_cancel_free, tg_cancel_new);
};

} // namespace cli
