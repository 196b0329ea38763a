#pragma once

#include "base/clock.h"
#include "base/error.h"

namespace tg::net {

// A server that could not give an answer now, and may later.
class Unavailable : public Error {
public:
    Unavailable(const std::string &message, int http_status, Duration retry_after = {})
        : Error(TG_ERROR_IO, message), http_status(http_status), retry_after(retry_after) {}

    int http_status; // zero if nothing came
    Duration retry_after;
};

} // namespace tg::net
