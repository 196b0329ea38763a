#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tg {

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::steady_clock::time_point;

inline Instant now() {
    return std::chrono::steady_clock::now();
}

int64_t unix_now();

// Reads "200ms", "30s", "60m", "2h", "14d" and sums such as "1h30m".
std::optional<Duration> parse_duration(std::string_view text);

// "2030-01-31", in UTC.
std::string format_date(int64_t unix_seconds);

} // namespace tg
