// HTTP messages, and the addresses that they go to.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/files.h"

namespace tg::net {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
    std::string method = "GET";
    std::string url;
    Headers headers{};
    std::string body{};
    // Whether sending it twice is harmless. GET and HEAD always are.
    bool repeatable = false;
    // Receives a successful response's body as it arrives, in place of Response::body.
    ByteSink on_body{};
    size_t body_limit = size_t{256} << 20;
    Duration timeout = std::chrono::minutes(1); // for each attempt; zero is none
};

struct Response {
    int status = 0;    // zero if no whole response came
    Headers headers{}; // names are in lower case
    std::string body{};
    std::string failure{}; // why the status is zero

    bool ok() const { return status >= 200 && status < 300; }
    // Empty if absent. `name` is in lower case.
    std::string_view header(std::string_view name) const;
};

// How to reach one server. Credentials and TLS settings apply to `origin` alone, never to another host
// that a redirect or a link names.
struct Server {
    std::string origin;    // any URL on the server
    Headers credentials{}; // such as Authorization
    std::string ca_pem{};  // replaces the system's authorities
    std::string certificate_pem{};
    std::string key_pem{};
    std::string tls_name{}; // the name that its certificate bears, if not the host's
    bool skip_verification = false;
    std::string proxy{}; // if empty, the usual variables decide, except for loopback
};

struct Origin {
    std::string scheme;
    std::string host; // an IPv6 address keeps its brackets
    std::string port;

    bool is_loopback() const;
    bool operator==(const Origin &) const = default;
};

// Throws TG_ERROR_ARGUMENT unless the URL is http or https.
Origin origin_of(const std::string &url);

// Percent-encodes one path segment or query value.
std::string url_encode(std::string_view text);

// For messages: without the user, password and query, which can hold secrets.
std::string displayed_url(std::string_view url);

} // namespace tg::net
