#include "net/rate_limit.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace tg::net {
namespace {

constexpr int64_t longest_pause_seconds = 2 * 3600;

std::optional<int64_t> announced_pause(const Response &response) {
    if (const auto seconds = number_in(response, "retry-after"); seconds && response.status >= 400)
        return seconds;
    for (const std::string prefix : {"x-ratelimit-", "ratelimit-"})
        if (const auto reset = number_in(response, prefix + "reset");
            reset && number_in(response, prefix + "remaining") == 0)
            return *reset - unix_now() + 1;
    return std::nullopt;
}

} // namespace

std::optional<int64_t> number_in(const Response &response, std::string_view header) {
    const std::string_view text = trim(response.header(header));
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || number < 0)
        return std::nullopt;
    return number;
}

bool RateLimit::note(const Response &response) {
    std::optional<int64_t> seconds = announced_pause(response);
    const bool refused = response.status == 429 ||
                         (response.status == 403 && (seconds || contains(response.body, "rate limit")));
    if (refused && !seconds)
        seconds = 60 << std::min(refusals_, 6);
    refusals_ = refused ? refusals_ + 1 : 0;
    if (seconds)
        lifts_at_ = now() + std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, longest_pause_seconds));
    return refused;
}

Duration RateLimit::pause() const {
    return std::max(std::chrono::ceil<Duration>(lifts_at_ - now()), Duration());
}

} // namespace tg::net
