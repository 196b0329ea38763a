#include <algorithm>
#include <atomic>

#include <fmt/format.h>

#include "base/error.h"
#include "base/gzip.h"
#include "base/json_string.h"
#include "base/parallel.h"
#include "snapshot/format.h"

namespace tg::snapshot {
namespace {

// JSON cannot hold a NUL or a byte that is not UTF-8, and a file's name can hold the latter.
void append_bytes(std::string &out, std::string_view bytes) {
    if (plain_json_prefix(bytes) == bytes.size() && !contains(bytes, "%")) {
        out.append(1, '"').append(bytes).append(1, '"');
        return;
    }
    const bool is_text = valid_utf8(bytes) == bytes;
    std::string text;
    for (const unsigned char byte : bytes) {
        if (byte == '%' || byte == 0 || (byte >= 0x80 && !is_text))
            text += fmt::format("%{:02X}", byte);
        else
            text += static_cast<char>(byte);
    }
    append_json_string(out, text);
}

void append_item(std::string &out, const Item &item) {
    out += '[';
    for (const std::string *text : {&item.name, &item.value, &item.digest}) {
        append_bytes(out, *text);
        out += ',';
    }
    const fmt::format_int stamp(item.stamp);
    out.append(stamp.data(), stamp.size());
    if (item.unreadable || item.content || !item.label.empty()) {
        out += fmt::format(R"(,{{"unreadable":{},"label":)", item.unreadable);
        append_bytes(out, item.label);
        if (item.content)
            append_bytes(out += R"(,"content":)", *item.content);
        out += '}';
    }
    out += ']';
}

std::string header(const Snapshot &snapshot) {
    const Scope &scope = snapshot.scope;
    std::string out = fmt::format(
        R"({{"format":"{}","version":{},"taken_unix":{},"privilege":{},"scope":{{"sha256":{})", format_name,
        format_version, snapshot.taken_unix, json_string(snapshot.privilege), scope.sha256);
    for (const auto &[key, list] : {std::pair{"required", &scope.required},
                                    {"paths", &scope.paths},
                                    {"ignore", &scope.ignore},
                                    {"watch", &scope.watch},
                                    {"content", &scope.content}}) {
        out += fmt::format(R"(,"{}":[)", key);
        for (const std::string &text : *list)
            append_bytes(out += &text == list->data() ? "" : ",", text);
        out += ']';
    }
    return out + R"(},"domains":{)";
}

// A stretch of the document. Each becomes a gzip member of its own, so that threads can share the work.
struct Piece {
    std::string opening;
    std::span<const Item> items{};
};

std::vector<Piece> pieces_of(const Snapshot &snapshot) {
    constexpr size_t items_per_piece = 2048;
    std::vector<Piece> pieces;
    std::string pending = header(snapshot);
    for (const auto &[name, domain] : snapshot.domains) {
        pending += fmt::format("{}\n{}:{{\"status\":\"{}\",\"reason\":", pieces.empty() ? "" : ",",
                               json_string(name), status_names[static_cast<size_t>(domain.status)]);
        append_bytes(pending, domain.reason);
        pending += R"(,"items":[)";
        std::span<const Item> rest = domain.items;
        do {
            const size_t count = std::min(rest.size(), items_per_piece);
            pieces.push_back({std::exchange(pending, ","), rest.first(count)});
            rest = rest.subspan(count);
        } while (!rest.empty());
        pending = "]}";
    }
    pieces.push_back({pending + "}}\n"});
    return pieces;
}

} // namespace

std::string encode(const Snapshot &snapshot) {
    const std::vector<Piece> pieces = pieces_of(snapshot);
    Strings members(pieces.size());
    std::atomic<size_t> total = 0;
    parallel_for(pieces.size(), 1, [&](size_t index) {
        const Piece &piece = pieces[index];
        std::string text = piece.opening;
        text.reserve(piece.items.size() * 256);
        for (const Item &item : piece.items)
            append_item(text += &item == piece.items.data() ? "\n" : ",\n", item);
        if ((total += text.size()) > size_limit)
            fail(TG_ERROR_LIMIT, "the snapshot is larger than the limit of {} bytes; watch fewer paths",
                 size_limit);
        members[index] = gzip(text);
    });
    return join(members, "");
}

} // namespace tg::snapshot
