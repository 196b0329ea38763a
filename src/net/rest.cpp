#include "net/rest.h"

#include <algorithm>

namespace tg::net {
namespace {

constexpr size_t generation_bytes = size_t{24} << 20;
constexpr size_t largest_reply = size_t{32} << 20;
constexpr size_t most_pages = 200;

std::string next_link(std::string_view header) {
    for (const std::string_view link : split(header, '<'))
        if (const size_t end = link.find('>'); end != std::string_view::npos)
            if (contains(link.substr(end), "rel=\"next\""))
                return std::string(link.substr(0, end));
    return "";
}

bool same_values(const JsonValue &a, const JsonValue &b) {
    return a.integer == b.integer && a.text == b.text && std::ranges::equal(a.items, b.items, same_values);
}

} // namespace

std::string mask_secret(std::string text, std::string_view secret) {
    if (secret.size() < 8 || !contains(text, secret))
        return text;
    std::string masked;
    size_t from = 0;
    for (size_t at = 0; (at = text.find(secret, from)) != std::string::npos; from = at + secret.size())
        masked.append(text, from, at - from).append("***");
    return masked.append(text, from);
}

std::string Reply::message() const {
    const JsonValue &said = json->find("message") != nullptr ? (*json)["message"] : (*json)["error"];
    std::string text = said.text;
    for (const JsonValue &item : said.items)
        text += " " + item.text;
    for (const JsonValue &item : (*json)["errors"].items)
        text += " " + item["message"].text;
    return std::string(trim(fmt::format("{} {}", status, printable(text.substr(0, 500)))));
}

Rest::Rest(RestSettings settings)
    : settings_(std::move(settings)),
      client_({settings_.base, settings_.credentials}, nullptr, {.attempts = 1}) {}

std::string Rest::masked(std::string text) const {
    return mask_secret(std::move(text), settings_.token);
}

std::string Rest::url_of(const std::string &path) const {
    return path.starts_with('/') ? settings_.base + path : path;
}

Response Rest::exchange(Request request) {
    const std::string where = displayed_url(request.url);
    if (const Duration pause = limit_.pause(); pause > Duration())
        throw Unavailable(fmt::format("{} asked for a pause in requests", settings_.base), 429, pause);
    for (const auto &header : settings_.headers)
        if (std::ranges::count(request.headers, header.first, &Headers::value_type::first) == 0)
            request.headers.push_back(header);

    // When a kept connection dies without an answer, libcurl sends the request again, even a POST.
    std::optional<Client> fresh;
    if (request.method == "POST")
        fresh.emplace(Server{settings_.base, settings_.credentials}, cancel_, Retries{.attempts = 1});
    Response response = std::move((fresh ? *fresh : client_).send_all({std::move(request)}).front());
    if (response.status == 0)
        throw Unavailable(masked(fmt::format("no answer from {}: {}", where, response.failure)), 0);
    if (limit_.note(response))
        throw Unavailable(fmt::format("the rate limit of {} was reached", settings_.base), 429,
                          limit_.pause());
    if (response.status >= 500 || response.status == 408)
        throw Unavailable(fmt::format("{} answered {}", where, response.status), response.status,
                          limit_.pause());
    return response;
}

const Rest::Page *Rest::recall(const std::string &url) const {
    for (const auto *generation : {&recent_, &older_})
        if (const auto found = generation->find(url); found != generation->end())
            return &found->second;
    return nullptr;
}

void Rest::remember(const std::string &url, const Page &page) {
    if (recent_bytes_ > generation_bytes) {
        older_ = std::exchange(recent_, {});
        recent_bytes_ = 0;
    }
    if (recent_.insert_or_assign(url, page).second)
        recent_bytes_ += url.size() + page.size;
}

Rest::Page Rest::fetch(const std::string &url, Need need) {
    Request request{.url = url, .body_limit = largest_reply};
    const Page *known = recall(url);
    if (known != nullptr)
        request.headers.emplace_back("If-None-Match", known->etag);
    Response response = exchange(std::move(request));
    if (response.status == 304 && known != nullptr) {
        Page page = *known;
        remember(url, page);
        return page;
    }

    Page page{{response.status}, std::string(response.header("etag")), next_link(response.header("link"))};
    page.size = response.body.size();
    std::optional<JsonValue> json = JsonValue::parse(masked(std::move(response.body)));
    if (json)
        page.reply.json = std::make_shared<JsonValue>(std::move(*json));
    const bool is_absent = response.status == 404 || response.status == 410;
    if (response.status == 401)
        fail(TG_ERROR_IO, "{} refused the token in {}: {}", settings_.base, settings_.token_source,
             page.reply.message());
    if (need == Need::optional && (is_absent || response.status == 403))
        return {{response.status}};
    if (response.status == 403)
        fail(TG_ERROR_IO, "the token in {} may not read {}: {}", settings_.token_source, displayed_url(url),
             page.reply.message());
    if (!response.ok())
        fail(TG_ERROR_NOT_FOUND, "cannot read {}: {}", displayed_url(url), page.reply.message());
    if (!json)
        throw Unavailable(fmt::format("{} did not answer with JSON", displayed_url(url)), response.status);

    page.has_next = !page.next_url.empty() || number_in(response, "x-next-page");
    page.total = number_in(response, "x-total-count");
    if (!page.total)
        page.total = number_in(response, "x-total");
    if (!page.etag.empty())
        remember(url, page);
    return page;
}

Reply Rest::get(const std::string &path, Need need) {
    return fetch(url_of(path), need).reply;
}

std::vector<JsonValue> Rest::list(const std::string &path, std::string_view list, Need need,
                                  const std::function<bool(const JsonValue &)> &is_last) {
    const std::string first = fmt::format("{}{}{}={}", url_of(path), contains(path, "?") ? '&' : '?',
                                          settings_.page_size_name, settings_.page_size);
    const auto incomplete = [&] {
        return Unavailable(fmt::format("{} gave an incomplete list", displayed_url(first)), 200);
    };
    std::vector<JsonValue> items;
    std::string url = first + "&page=1";
    int64_t total = -1;
    Reply previous;
    for (size_t number = 1; number <= most_pages; ++number) {
        const Page page = fetch(url, number == 1 ? need : Need::required);
        if (!page.reply.ok())
            return items;
        const JsonValue *found = list.empty() ? page.reply.json.get() : page.reply.json->find(list);
        if (found == nullptr || (found->type != JsonValue::Type::array && !found->is_null()))
            throw incomplete();
        // Some lists are not paged, and give every item whatever page is asked for.
        const bool is_past_end = found->items.empty() || same_values(*page.reply.json, *previous.json);
        if (is_past_end) {
            if (static_cast<int64_t>(items.size()) < total)
                throw incomplete();
            return items;
        }
        items.insert(items.end(), found->items.begin(), found->items.end());
        if (is_last && std::ranges::any_of(found->items, is_last))
            return items;

        // A cached page's headers may be stale, so a total in its body outranks them, and so does a full
        // page.
        const JsonValue &counted = page.reply["total_count"];
        const bool has_count = !counted.is_null() && !settings_.ends_on_empty_page;
        total = has_count ? counted.integer : page.total.value_or(-1);
        const bool may_go_on = settings_.ends_on_empty_page || found->items.size() >= settings_.page_size;
        if (!page.has_next && static_cast<int64_t>(items.size()) >= total && (has_count || !may_go_on))
            return items;
        const bool link_is_ours = page.next_url.starts_with(settings_.base + "/");
        url = link_is_ours ? page.next_url : fmt::format("{}&page={}", first, number + 1);
        previous = page.reply;
    }
    fail(TG_ERROR_LIMIT, "{} has more than {} pages", displayed_url(first), most_pages);
}

Reply Rest::send(const std::string &method, const std::string &path, const Json &body) {
    Response response = exchange({.method = method,
                                  .url = url_of(path),
                                  .headers = {{"Content-Type", "application/json"}},
                                  .body = body.dump(),
                                  .body_limit = largest_reply});
    std::optional<JsonValue> json = JsonValue::parse(masked(std::move(response.body)));
    return {response.status, std::make_shared<JsonValue>(std::move(json).value_or(JsonValue()))};
}

std::optional<std::string> Rest::download(const std::string &path, size_t limit, const std::string &accept) {
    std::string tail;
    const auto keep_tail = [&](std::string_view bytes) {
        tail += bytes;
        if (tail.size() > 2 * limit)
            tail.erase(0, tail.size() - limit);
    };
    if (!exchange({.url = url_of(path), .headers = {{"Accept", accept}}, .on_body = keep_tail}).ok())
        return std::nullopt;
    return tail.erase(0, tail.size() - std::min(tail.size(), limit));
}

} // namespace tg::net
