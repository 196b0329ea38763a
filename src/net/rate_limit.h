#pragma once

#include "net/http.h"

namespace tg::net {

// Reads the limits that GitHub and GitLab announce.
class RateLimit {
public:
    // Returns whether the response is a refusal on account of a limit.
    bool note(const Response &response);
    // How long no request may be sent.
    Duration pause() const;

private:
    Instant lifts_at_{};
    int refusals_ = 0;
};

// Nullopt unless the header is a whole number.
std::optional<int64_t> number_in(const Response &response, std::string_view header);

} // namespace tg::net
