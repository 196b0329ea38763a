#include "base/clock.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include <fmt/core.h>

#include "base/text.h"

namespace tg {

int64_t unix_now() {
    return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

std::optional<Duration> parse_duration(std::string_view text) {
    using Unit = std::pair<std::string_view, double>;
    constexpr std::array<Unit, 5> units{{{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}}};
    constexpr double century = 36500 * 86400e3;
    if (text == "0")
        return Duration::zero();
    double total = 0;
    do {
        double amount = 0;
        const auto [end, error] =
            std::from_chars(text.data(), text.data() + text.size(), amount, std::chars_format::fixed);
        text.remove_prefix(end - text.data());
        const auto *unit = std::ranges::find_if(units, [&](const Unit &u) { return consume(text, u.first); });
        if (error != std::errc() || !(amount >= 0) || unit == units.end())
            return std::nullopt;
        total += amount * unit->second;
    } while (!text.empty());
    return total <= century ? std::optional(Duration(static_cast<int64_t>(total))) : std::nullopt;
}

std::string format_date(int64_t unix_seconds) {
    const std::time_t time = unix_seconds;
    std::tm date{};
    if (gmtime_r(&time, &date) == nullptr)
        return std::to_string(unix_seconds);
    return fmt::format("{:04}-{:02}-{:02}", date.tm_year + 1900L, date.tm_mon + 1, date.tm_mday);
}

} // namespace tg
