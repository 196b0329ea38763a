#include "net/transport.h"

#include <algorithm>
#include <array>
#include <map>

#include <curl/curl.h>

#include "base/error.h"
#include "base/text.h"

namespace tg::net {
namespace {

template <typename T, auto free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(free), free>>;
using List = Owned<curl_slist, curl_slist_free_all>;
using Url = Owned<CURLU, curl_url_cleanup>;

constexpr long connect_timeout_ms = 15000;

Url parse_url(const std::string &text) {
    Url url(curl_url());
    if (!url || contains(text, {"\0", 1}) ||
        curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK)
        fail(TG_ERROR_ARGUMENT, "'{}' is not an http or https URL", displayed_url(text));
    return url;
}

std::string part_of(const Url &url, CURLUPart part, unsigned flags = 0) {
    char *text = nullptr;
    curl_url_get(url.get(), part, &text, flags);
    const Owned<char, curl_free> owned(text);
    return text != nullptr ? text : "";
}

std::string lower_case(std::string text) {
    std::ranges::transform(text, text.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c | ' ' : c; });
    return text;
}

void append(List &list, const std::string &line) {
    curl_slist *head = curl_slist_append(list.get(), line.c_str());
    if (head == nullptr)
        throw std::bad_alloc();
    if (!list)
        list.reset(head);
}

void append_headers(List &list, const Headers &headers) {
    for (const auto &[name, value] : headers) {
        const std::string line = name + ": " + value;
        if (line.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos)
            fail(TG_ERROR_ARGUMENT, "the header '{}' holds a line break or a NUL", printable(name));
        append(list, line);
    }
}

curl_socket_t open_socket(void *, curlsocktype, curl_sockaddr *address) {
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

class Transfer {
public:
    Transfer(Ticket ticket, const Request &request, const Server *server)
        : ticket_(ticket), request_(request), easy_(curl_easy_init()) {
        if (!easy_)
            throw std::bad_alloc();
        set(CURLOPT_URL, request.url.c_str());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_OPENSOCKETFUNCTION, open_socket);
        set(CURLOPT_ERRORBUFFER, cause_.data());
        set(CURLOPT_WRITEFUNCTION, on_bytes);
        set(CURLOPT_WRITEDATA, this);
        set(CURLOPT_ACCEPT_ENCODING, "");
        set(CURLOPT_USERAGENT, "truegreen/" TG_VERSION_TEXT);
        set(CURLOPT_TCP_KEEPALIVE, 1L);
        set(CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms);
        set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
        const Origin origin = origin_of(request.url);
        // Waiting to share a connection only pays where HTTP/2 can be agreed.
        set(CURLOPT_PIPEWAIT, origin.scheme == "https" ? 1L : 0L);
        if (origin.is_loopback())
            set(CURLOPT_PROXY, "");
        set_method();
        append(headers_, "Expect:");
        append_headers(headers_, request.headers);
        if (server != nullptr)
            set_server(*server, origin);
        set(CURLOPT_HTTPHEADER, headers_.get());
    }

    CURL *easy() const { return easy_.get(); }

    Attempt finish(CURLcode code) {
        if (thrown_)
            std::rethrow_exception(thrown_);
        Attempt attempt{.ticket = ticket_};
        if (code != CURLE_OK) {
            attempt.fault = fault_of(code);
            attempt.response.failure = cause_[0] != '\0' ? cause_.data() : curl_easy_strerror(code);
            if (received_ > request_.body_limit)
                attempt.response.failure = fmt::format("the response is over {} bytes", request_.body_limit);
            return attempt;
        }
        attempt.response = {.status = static_cast<int>(status()), .body = std::move(body_)};
        for (curl_header *h = nullptr; (h = curl_easy_nextheader(easy(), CURLH_HEADER, -1, h)) != nullptr;)
            attempt.response.headers.emplace_back(lower_case(h->name), h->value);
        if (const char *redirect = info<char *>(CURLINFO_REDIRECT_URL))
            attempt.redirect = redirect;
        if (const auto seconds = info<curl_off_t>(CURLINFO_RETRY_AFTER); seconds > 0)
            attempt.retry_after = std::chrono::seconds(std::min<curl_off_t>(seconds, 86400));
        return attempt;
    }

private:
    template <typename Value>
    void set(CURLoption option, Value value) {
        if (const CURLcode code = curl_easy_setopt(easy(), option, value); code != CURLE_OK)
            fail(TG_ERROR_UNSUPPORTED, "libcurl refused option {}: {}", +option, curl_easy_strerror(code));
    }

    void set_pem(CURLoption option, const std::string &pem) {
        curl_blob blob{const_cast<char *>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
        if (!pem.empty())
            set(option, &blob);
    }

    template <typename Value>
    Value info(CURLINFO what) const {
        Value value{};
        curl_easy_getinfo(easy(), what, &value);
        return value;
    }

    long status() const { return info<long>(CURLINFO_RESPONSE_CODE); }

    void set_method() {
        if (request_.method == "HEAD") {
            set(CURLOPT_NOBODY, 1L);
        } else if (request_.method != "GET") {
            set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
            set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
            set(CURLOPT_POSTFIELDS, request_.body.data());
        }
    }

    void set_server(const Server &server, const Origin &origin) {
        append_headers(headers_, server.credentials);
        set_pem(CURLOPT_CAINFO_BLOB, server.ca_pem);
        set_pem(CURLOPT_SSLCERT_BLOB, server.certificate_pem);
        set_pem(CURLOPT_SSLKEY_BLOB, server.key_pem);
        if (!server.ca_pem.empty() || server.skip_verification) {
            set(CURLOPT_CAINFO, nullptr);
            set(CURLOPT_CAPATH, nullptr);
        }
        if (server.skip_verification) {
            set(CURLOPT_SSL_VERIFYPEER, 0L);
            set(CURLOPT_SSL_VERIFYHOST, 0L);
        }
        if (!server.proxy.empty()) {
            set(CURLOPT_PROXY, server.proxy.c_str());
            set(CURLOPT_NOPROXY, "");
        }
        if (!server.tls_name.empty()) {
            // libcurl verifies the URL's host, so the URL bears the name and the connection goes elsewhere.
            const Url url = parse_url(request_.url);
            if (curl_url_set(url.get(), CURLUPART_HOST, server.tls_name.c_str(), 0) != CURLUE_OK)
                fail(TG_ERROR_ARGUMENT, "'{}' is not a host name", server.tls_name);
            set(CURLOPT_URL, part_of(url, CURLUPART_URL).c_str());
            append(route_, fmt::format("::{}:{}", origin.host, origin.port));
            set(CURLOPT_CONNECT_TO, route_.get());
            append(headers_, fmt::format("Host: {}:{}", origin.host, origin.port));
        }
    }

    Attempt::Fault fault_of(CURLcode code) const {
        switch (code) {
        case CURLE_COULDNT_RESOLVE_HOST:
        case CURLE_COULDNT_CONNECT:
            return Attempt::Fault::unsent;
        case CURLE_OPERATION_TIMEDOUT:
        case CURLE_GOT_NOTHING:
        case CURLE_SEND_ERROR:
        case CURLE_RECV_ERROR:
        case CURLE_PARTIAL_FILE:
        case CURLE_HTTP2:
        case CURLE_HTTP2_STREAM:
        case CURLE_SSL_CONNECT_ERROR:
            // What a sink has received cannot be taken back.
            return streamed_ ? Attempt::Fault::lasting : Attempt::Fault::interrupted;
        default:
            return Attempt::Fault::lasting;
        }
    }

    static size_t on_bytes(char *data, size_t, size_t size, void *self) noexcept {
        auto &transfer = *static_cast<Transfer *>(self);
        try {
            transfer.received_ += size;
            if (transfer.received_ > transfer.request_.body_limit)
                return 0;
            transfer.streamed_ = transfer.request_.on_body && transfer.status() / 100 == 2;
            if (transfer.streamed_)
                transfer.request_.on_body({data, size});
            else
                transfer.body_.append(data, size);
            return size;
        } catch (...) {
            transfer.thrown_ = std::current_exception();
            return 0;
        }
    }

    Ticket ticket_;
    const Request &request_;
    List headers_;
    List route_;
    std::array<char, CURL_ERROR_SIZE> cause_{};
    std::string body_;
    size_t received_ = 0;
    bool streamed_ = false;
    std::exception_ptr thrown_;
    Owned<CURL, curl_easy_cleanup> easy_;
};

void check(CURLMcode code) {
    if (code != CURLM_OK)
        fail(TG_ERROR_IO, "libcurl failed: {}", curl_multi_strerror(code));
}

} // namespace

Origin origin_of(const std::string &url) {
    const Url parsed = parse_url(url);
    Origin origin{part_of(parsed, CURLUPART_SCHEME), lower_case(part_of(parsed, CURLUPART_HOST)),
                  part_of(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT)};
    if (origin.scheme != "http" && origin.scheme != "https")
        fail(TG_ERROR_ARGUMENT, "'{}' is not an http or https URL", displayed_url(url));
    return origin;
}

struct Transport::State {
    Owned<CURLM, curl_multi_cleanup> multi;
    std::map<Ticket, std::unique_ptr<Transfer>> transfers;

    std::unique_ptr<Transfer> detach(Ticket ticket) {
        auto node = transfers.extract(ticket);
        if (!node)
            return nullptr;
        curl_multi_remove_handle(multi.get(), node.mapped()->easy());
        return std::move(node.mapped());
    }

    std::vector<Attempt> perform() {
        int running = 0;
        check(curl_multi_perform(multi.get(), &running));
        std::vector<Attempt> ended;
        while (const CURLMsg *message = curl_multi_info_read(multi.get(), &running)) {
            const CURLcode code = message->data.result;
            const auto is_it = [&](const auto &entry) {
                return entry.second->easy() == message->easy_handle;
            };
            ended.push_back(detach(std::ranges::find_if(transfers, is_it)->first)->finish(code));
        }
        return ended;
    }
};

Transport::Transport() : state_(std::make_unique<State>()) {
    static const CURLcode set_up = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (set_up == CURLE_OK)
        state_->multi.reset(curl_multi_init());
    if (!state_->multi)
        fail(TG_ERROR_IO, "libcurl could not start");
}

Transport::~Transport() {
    while (!state_->transfers.empty())
        abandon(state_->transfers.begin()->first);
}

void Transport::start(Ticket ticket, const Request &request, const Server *server) {
    const auto &transfer = state_->transfers[ticket] = std::make_unique<Transfer>(ticket, request, server);
    check(curl_multi_add_handle(state_->multi.get(), transfer->easy()));
}

void Transport::abandon(Ticket ticket) {
    state_->detach(ticket);
}

std::vector<Attempt> Transport::pump(Duration wait) {
    check(curl_multi_poll(state_->multi.get(), nullptr, 0, static_cast<int>(wait.count()), nullptr));
    return state_->perform();
}

} // namespace tg::net
