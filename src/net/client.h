// An HTTP client for one server, on the calling thread.
#pragma once

#include <map>

#include "base/cancel.h"
#include "net/transport.h"

namespace tg::net {

// A 429, and a connection that never opened, are retried for any request. A 502, 503, 504 or broken
// connection is retried only for a repeatable one. When retries run out, the last response stands.
struct Retries {
    int attempts = 4;
    Duration first_wait = std::chrono::milliseconds(250); // doubles each time
    Duration longest_wait = std::chrono::seconds(30);     // a longer Retry-After is left to the caller
};

// Follows the redirects of GET and HEAD, and any 307 or 308 within the server. Another host gets neither
// the credentials nor the request's headers, and is never reached by leaving https.
// Every call that waits throws TG_ERROR_CANCELLED once `cancel` is used.
class Client {
public:
    explicit Client(Server server, Cancel *cancel = nullptr, Retries retries = {});

    // Any status is a response. Throws TG_ERROR_IO, naming the URL and the cause, if none came.
    Response send(Request request);
    // The responses, in the order of the requests. One that never came has status zero.
    std::vector<Response> send_all(std::vector<Request> requests, size_t in_flight = 32);

    // For streams. A started request advances during any call that waits.
    Ticket start(Request request);
    // Waits at most `wait`, and returns early when bytes move.
    void pump(Duration wait);
    // The response, once, when the request has ended.
    std::optional<Response> take(Ticket ticket);
    void abandon(Ticket ticket);

    void set_credentials(Headers credentials) { server_.credentials = std::move(credentials); }
    void set_cancel(Cancel *cancel) { cancel_ = cancel; }

private:
    struct Exchange {
        Request request;
        int attempts = 0;
        int redirects = 0;
        bool left_server = false;
        std::optional<Instant> due{};
    };

    void attempt(Ticket ticket, Exchange &exchange);
    bool follow(Exchange &exchange, Attempt &ended) const;
    std::optional<Duration> retry_wait(const Exchange &exchange, const Attempt &ended) const;

    Server server_;
    Origin origin_;
    Cancel *cancel_;
    Retries retries_;
    Ticket last_ticket_ = 0;
    std::map<Ticket, Exchange> open_;
    std::map<Ticket, Response> ended_;
    Transport transport_; // last, because its transfers refer to the members above
};

} // namespace tg::net
