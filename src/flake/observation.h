#pragma once

#include <cstdint>
#include <string_view>

#include <truegreen/core.h>

namespace tg {

// One verdict of one test at one fingerprint. It borrows its text.
struct Observation {
    std::string_view package;
    std::string_view test;
    std::string_view fingerprint;
    tg_outcome outcome = TG_OUTCOME_UNKNOWN;
    std::string_view source;
    std::string_view detail{};
    std::string_view tree{}; // the work tree's hash, if known
    int64_t unix_time = 0;
    double seconds = 0;
};

} // namespace tg
