#pragma once

#include <thread>

#include <truegreen/core.h>

namespace cli {

// While it lives, and if standard error is a terminal, shows there how much a long call has read.
class Progress {
public:
    explicit Progress(const tg_cancel *cancel);

private:
    std::jthread thread_;
};

} // namespace cli
