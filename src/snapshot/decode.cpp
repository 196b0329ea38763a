#include <algorithm>
#include <charconv>

#include <simdjson.h>

#include "base/error.h"
#include "base/gzip.h"
#include "base/parallel.h"
#include "snapshot/format.h"

namespace tg::snapshot {
namespace {

using simdjson::dom::element;

static_assert(Inflated::padding >= simdjson::SIMDJSON_PADDING);

struct Malformed : std::runtime_error {
    using runtime_error::runtime_error;
};

std::string bytes_of(element value) {
    std::string_view text = value.get_string().value();
    std::string bytes;
    for (size_t mark = 0; (mark = text.find('%')) != std::string_view::npos; text.remove_prefix(mark + 3)) {
        unsigned char byte = 0;
        const std::string_view digits = text.substr(mark + 1, 2);
        if (digits.size() != 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end())
            throw Malformed("a '%' is not followed by two hexadecimal digits");
        bytes.append(text.substr(0, mark)) += static_cast<char>(byte);
    }
    return bytes.empty() ? std::string(text) : bytes.append(text);
}

Strings list_of(element value) {
    Strings list;
    for (const element text : value.get_array())
        list.push_back(bytes_of(text));
    std::ranges::sort(list);
    return list;
}

Item item_of(element value) {
    const simdjson::dom::array row = value.get_array();
    Item item{.name = bytes_of(row.at(0)),
              .value = bytes_of(row.at(1)),
              .digest = bytes_of(row.at(2)),
              .stamp = row.at(3).get_uint64()};
    if (row.size() > 4) {
        const element more = row.at(4);
        item.unreadable = more["unreadable"].get_bool();
        item.label = bytes_of(more["label"]);
        if (element content; more["content"].get(content) == simdjson::SUCCESS)
            item.content = bytes_of(content);
    }
    return item;
}

Domain domain_of(element value) {
    const auto *status = std::ranges::find(status_names, value["status"].get_string().value());
    if (status == std::end(status_names))
        throw Malformed("a domain has an unknown status");
    Domain domain{static_cast<Domain::Status>(status - std::begin(status_names)), bytes_of(value["reason"])};
    std::vector<element> rows;
    for (const element row : value["items"].get_array()) {
        if (row.get_array().size() < 4)
            throw Malformed("an item is too short");
        rows.push_back(row);
    }
    Items &items = domain.items;
    items.resize(rows.size());
    parallel_for(rows.size(), 2048, [&](size_t index) { items[index] = item_of(rows[index]); });
    parallel_for(rows.size(), 8192, [&](size_t index) {
        if (index > 0 && !name_less(items[index - 1].name, items[index].name))
            throw Malformed("its items are out of order");
    });
    return domain;
}

Snapshot snapshot_of(element document) {
    const element scope = document["scope"];
    Snapshot snapshot{.scope = {.domains = {},
                                .required = list_of(scope["required"]),
                                .paths = list_of(scope["paths"]),
                                .ignore = list_of(scope["ignore"]),
                                .watch = list_of(scope["watch"]),
                                .content = list_of(scope["content"]),
                                .sha256 = scope["sha256"].get_bool()},
                      .privilege = bytes_of(document["privilege"]),
                      .taken_unix = document["taken_unix"].get_int64(),
                      .domains = {}};
    for (const auto [name, domain] : document["domains"].get_object()) {
        if (!is_domain_name(name) || !snapshot.domains.emplace(name, domain_of(domain)).second)
            throw Malformed("a domain is misnamed or repeated");
    }
    for (const auto &[name, domain] : snapshot.domains)
        snapshot.scope.domains.push_back(name);
    if (snapshot.domains.empty() || snapshot.domains.contains("files") == snapshot.scope.paths.empty())
        throw Malformed("it has no domain, or files without paths");
    for (const std::string &path : snapshot.scope.paths)
        if (!path.starts_with('/') || path.find('\0') != std::string::npos)
            throw Malformed("a path is not absolute");
    return snapshot;
}

} // namespace

Snapshot decode(std::string_view bytes, std::string_view name) {
    const Inflated text = gunzip(bytes, size_limit, name);
    simdjson::dom::parser parser;
    try {
        const element document = parser.parse(text.data.get(), text.size, false);
        if (std::string_view format;
            document["format"].get(format) != simdjson::SUCCESS || format != format_name)
            fail(TG_ERROR_FORMAT, "{} is not a snapshot", name);
        if (const int64_t version = document["version"].get_int64(); version != format_version)
            fail(TG_ERROR_FORMAT, "{} has format version {}, and this truegreen reads version {}", name,
                 version, format_version);
        return snapshot_of(document);
    } catch (const simdjson::simdjson_error &error) {
        if (error.error() == simdjson::MEMALLOC)
            throw std::bad_alloc();
        fail(TG_ERROR_FORMAT, "{} is corrupt or truncated: {}", name, error.what());
    } catch (const Malformed &error) {
        fail(TG_ERROR_FORMAT, "{} is corrupt: {}", name, error.what());
    }
}

} // namespace tg::snapshot
