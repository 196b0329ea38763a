// The cases inside a test executable that Meson or CTest ran.
#pragma once

#include <optional>
#include <string_view>

#include "results/report.h"

namespace tg {

struct ExecutableOutput {
    std::string_view output;
    std::string_view errors{};
    std::optional<int64_t> exit_code{}; // negative for a signal
    bool ended_abnormally = false;
};

// Gives the attempt its detail, and the cases that cmocka, GoogleTest or TAP output shows as subtests named
// "TEST/case". Failed cases are kept only if they account for the whole failure.
void add_executable_cases(Attempt &attempt, std::string_view test, const ExecutableOutput &executable);

} // namespace tg
