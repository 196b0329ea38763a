// A JSON API: conditional requests, paging and rate limits. It never sleeps; it throws Unavailable instead.
#pragma once

#include <functional>
#include <unordered_map>

#include "base/json.h"
#include "base/json_value.h"
#include "net/client.h"
#include "net/rate_limit.h"
#include "net/unavailable.h"

namespace tg::net {

struct RestSettings {
    std::string base; // the URL that paths are appended to
    std::string token;
    std::string token_source; // for messages
    Headers credentials{};
    Headers headers{};
    std::string page_size_name = "per_page";
    size_t page_size = 100;
    bool ends_on_empty_page = false; // its totals may describe one page only
};

// The token is masked in every text that comes back.
struct Reply {
    int status = 0;
    std::shared_ptr<const JsonValue> json = std::make_shared<JsonValue>();

    bool ok() const { return status >= 200 && status < 300; }
    const JsonValue &operator[](std::string_view member) const { return (*json)[member]; }
    // "405 Pull Request is not mergeable"
    std::string message() const;
};

// What an optional read lacks, or is forbidden to see, is empty. A required one then throws Error.
enum class Need { required, optional };

class Rest {
public:
    explicit Rest(RestSettings settings);

    Reply get(const std::string &path, Need need = Need::required);
    // The items of every page, or of those up to the one where `is_last` holds. `list` names the member
    // that holds them, if the page is an object. Throws Unavailable if some are missing.
    std::vector<JsonValue> list(const std::string &path, std::string_view list = "",
                                Need need = Need::required,
                                const std::function<bool(const JsonValue &)> &is_last = {});
    // Any answer below 500 is a reply, apart from a rate limit.
    Reply send(const std::string &method, const std::string &path, const Json &body = Json::object());
    // The last `limit` bytes of a file, as they are; nullopt if the server will not give it.
    std::optional<std::string> download(const std::string &path, size_t limit,
                                        const std::string &accept = "*/*");

    std::string masked(std::string text) const;
    const RestSettings &settings() const { return settings_; }
    Cancel *cancel() const { return cancel_; }
    void set_cancel(Cancel *cancel) { client_.set_cancel(cancel_ = cancel); }

private:
    struct Page {
        Reply reply;
        std::string etag{};
        std::string next_url{};
        bool has_next = false;
        std::optional<int64_t> total{};
        size_t size = 0;
    };

    std::string url_of(const std::string &path) const;
    Response exchange(Request request);
    Page fetch(const std::string &url, Need need);
    const Page *recall(const std::string &url) const;
    void remember(const std::string &url, const Page &page);

    RestSettings settings_;
    Client client_;
    Cancel *cancel_ = nullptr;
    RateLimit limit_;
    // Two generations, so that what is no longer asked for falls out.
    std::unordered_map<std::string, Page> recent_;
    std::unordered_map<std::string, Page> older_;
    size_t recent_bytes_ = 0;
};

// Replaces `secret` with "***". One too short to be a real token is left, as it may be part of any word.
std::string mask_secret(std::string text, std::string_view secret);

} // namespace tg::net
