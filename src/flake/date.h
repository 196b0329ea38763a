#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>

#include "base/clock.h"

namespace tg {

// The end of the year 9999. A later time is surely one in milliseconds.
constexpr int64_t last_date_unix = 253'402'300'799;

// The start, in UTC, of a day after 1970-01-01 that is spelled as format_date spells it.
inline std::optional<int64_t> parse_date(std::string_view text) {
    std::tm date{};
    if (strptime(std::string(text).c_str(), "%Y-%m-%d", &date) == nullptr)
        return std::nullopt;
    const int64_t time = timegm(&date);
    return time > 0 && format_date(time) == text ? std::optional(time) : std::nullopt;
}

} // namespace tg
