#include "net/http.h"

#include <algorithm>
#include <arpa/inet.h>

#include <fmt/core.h>

namespace tg::net {

std::string_view Response::header(std::string_view name) const {
    const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
    return found != headers.end() ? std::string_view(found->second) : std::string_view();
}

bool Origin::is_loopback() const {
    in_addr address{};
    return host == "localhost" || host == "[::1]" ||
           (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &address) == 1);
}

std::string url_encode(std::string_view text) {
    std::string encoded;
    for (const char c : text) {
        const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                           c == '-' || c == '.' || c == '_' || c == '~';
        if (plain)
            encoded += c;
        else
            encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return encoded;
}

std::string displayed_url(std::string_view url) {
    url = url.substr(0, url.find_first_of("?#"));
    const size_t slashes = url.find("//");
    const size_t host = slashes == std::string_view::npos ? 0 : slashes + 2;
    const size_t at = url.substr(0, url.find('/', host)).rfind('@');
    if (at == std::string_view::npos || at < host)
        return std::string(url);
    return fmt::format("{}{}", url.substr(0, host), url.substr(at + 1));
}

} // namespace tg::net
