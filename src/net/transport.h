// Single attempts over kept connections. This is all that touches libcurl; callers use client.h.
#pragma once

#include <cstdint>
#include <memory>

#include "net/http.h"

namespace tg::net {

using Ticket = uint64_t;

struct Attempt {
    enum class Fault {
        none,
        unsent,      // nothing reached the server
        interrupted, // the server may have acted
        lasting      // trying again cannot help
    };
    Ticket ticket = 0;
    Response response{};
    Fault fault = Fault::none;
    std::string redirect{}; // an absolute URL
    std::optional<Duration> retry_after{};
};

class Transport {
public:
    // Throws TG_ERROR_UNSUPPORTED in a build without the feature `network`.
    Transport();
    ~Transport();

    // `request` and `server` must outlive the attempt. With no server, it is sent with no credentials.
    void start(Ticket ticket, const Request &request, const Server *server);
    void abandon(Ticket ticket);
    // Moves bytes, waiting at most `wait` for some, and returns the attempts that ended.
    std::vector<Attempt> pump(Duration wait);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace tg::net
