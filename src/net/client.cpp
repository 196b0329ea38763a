#include "net/client.h"

#include <algorithm>

#include "base/error.h"

namespace tg::net {
namespace {

using namespace std::chrono_literals;

constexpr int most_redirects = 10;
constexpr Duration cancel_interval = 50ms;

bool only_reads(const Request &request) {
    return request.method == "GET" || request.method == "HEAD";
}

// Ends what a call started if it throws, so that no sink outlives its caller.
struct Started {
    Client &client;
    std::map<Ticket, size_t> positions{};

    ~Started() {
        for (const auto &[ticket, position] : positions)
            client.abandon(ticket);
    }
};

} // namespace

Client::Client(Server server, Cancel *cancel, Retries retries)
    : server_(std::move(server)), origin_(origin_of(server_.origin)), cancel_(cancel), retries_(retries) {}

Response Client::send(Request request) {
    const std::string url = displayed_url(request.url);
    std::vector<Request> requests;
    requests.push_back(std::move(request));
    Response response = std::move(send_all(std::move(requests)).front());
    if (response.status == 0)
        fail(TG_ERROR_IO, "no answer from {}: {}", url, response.failure);
    return response;
}

std::vector<Response> Client::send_all(std::vector<Request> requests, size_t in_flight) {
    std::vector<Response> responses(requests.size());
    Started started{*this};
    for (size_t next = 0; next < requests.size() || !started.positions.empty();) {
        for (; next < requests.size() && started.positions.size() < in_flight; ++next)
            started.positions[start(std::move(requests[next]))] = next;
        pump(cancel_interval);
        std::erase_if(started.positions, [&](const auto &entry) {
            std::optional<Response> response = take(entry.first);
            if (response)
                responses[entry.second] = std::move(*response);
            return response.has_value();
        });
    }
    return responses;
}

Ticket Client::start(Request request) {
    checkpoint(cancel_);
    const Ticket ticket = ++last_ticket_;
    attempt(ticket, open_[ticket] = {std::move(request)});
    return ticket;
}

void Client::attempt(Ticket ticket, Exchange &exchange) {
    exchange.due.reset();
    exchange.left_server = exchange.left_server || origin_of(exchange.request.url) != origin_;
    transport_.start(ticket, exchange.request, exchange.left_server ? nullptr : &server_);
}

void Client::pump(Duration wait) {
    checkpoint(cancel_);
    for (auto &[ticket, exchange] : open_)
        if (exchange.due && *exchange.due <= now())
            attempt(ticket, exchange);
    for (Attempt &ended : transport_.pump(std::clamp(wait, 0ms, cancel_interval))) {
        Exchange &exchange = open_.at(ended.ticket);
        if (follow(exchange, ended)) {
            attempt(ended.ticket, exchange);
        } else if (const std::optional<Duration> pause = retry_wait(exchange, ended)) {
            ++exchange.attempts;
            exchange.due = now() + *pause;
        } else {
            open_.erase(ended.ticket);
            ended_[ended.ticket] = std::move(ended.response);
        }
    }
}

bool Client::follow(Exchange &exchange, Attempt &ended) const {
    Request &request = exchange.request;
    const bool keeps_method = ended.response.status == 307 || ended.response.status == 308;
    if (ended.redirect.empty() || !(only_reads(request) || keeps_method))
        return false;
    const auto refuse = [&](std::string_view why) {
        ended.response = {.failure = fmt::format("a redirect to {} {}", displayed_url(ended.redirect), why)};
        return false;
    };
    if (!ended.redirect.starts_with("https://") && !ended.redirect.starts_with("http://"))
        return refuse("is not HTTP");
    const Origin from = origin_of(request.url);
    const Origin to = origin_of(ended.redirect);
    if (++exchange.redirects > most_redirects)
        return refuse("is one too many");
    if (from.scheme == "https" && to.scheme != "https")
        return refuse("would leave https");
    if (from != to && !only_reads(request))
        return refuse("would send the request's body to another host");
    if (from != to)
        request.headers.clear();
    request.url = ended.redirect;
    return true;
}

std::optional<Duration> Client::retry_wait(const Exchange &exchange, const Attempt &ended) const {
    const int status = ended.response.status;
    const bool untouched = status == 429 || ended.fault == Attempt::Fault::unsent;
    const bool passing = (status >= 502 && status <= 504) || ended.fault == Attempt::Fault::interrupted;
    const bool repeatable = exchange.request.repeatable || only_reads(exchange.request);
    if (exchange.attempts + 1 >= retries_.attempts || !(untouched || (passing && repeatable)))
        return std::nullopt;
    if (ended.retry_after)
        return *ended.retry_after <= retries_.longest_wait ? ended.retry_after : std::nullopt;
    return std::min(retries_.first_wait * (1 << std::min(exchange.attempts, 16)), retries_.longest_wait);
}

std::optional<Response> Client::take(Ticket ticket) {
    auto node = ended_.extract(ticket);
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

void Client::abandon(Ticket ticket) {
    transport_.abandon(ticket);
    open_.erase(ticket);
    ended_.erase(ticket);
}

} // namespace tg::net
