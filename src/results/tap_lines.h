// The lines of the Test Anything Protocol.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <truegreen/core.h>

namespace tg {

// "not ok 3 - description # TODO reason"
struct TapPoint {
    std::optional<size_t> number;
    std::string name;
    tg_outcome outcome = TG_OUTCOME_UNKNOWN;
    double seconds = 0;
    bool opens_block = false; // its subtests follow it, in braces
};
std::optional<TapPoint> parse_tap_point(std::string_view line);

// The N of "1..N".
std::optional<size_t> parse_tap_plan(std::string_view line);

} // namespace tg
