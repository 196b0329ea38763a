#include "flake/journal_header.h"

#include <simdjson.h>

#include "base/error.h"
#include "base/json_string.h"
#include "base/text.h"

namespace tg {

std::string JournalHeader::encode() const {
    return fmt::format(R"({{"truegreen_journal":1,"origin":{},"compact_at":{:20},"undo_rows":{:20},)"
                       R"("undo_receipts":{:20}}})"
                       "\n",
                       json_string(origin), compact_at, undo_rows, undo_receipts);
}

std::optional<JournalHeader> JournalHeader::decode(std::string_view line, std::string_view file_name) {
    simdjson::dom::parser parser;
    simdjson::dom::object object;
    const auto read = [&](std::string_view name, auto &value) {
        return object[name].get(value) == simdjson::SUCCESS;
    };
    int64_t version = 0;
    if (!contains(line, "truegreen_journal") ||
        parser.parse(line.data(), line.size()).get(object) != simdjson::SUCCESS ||
        !read("truegreen_journal", version))
        return std::nullopt;
    if (version != 1)
        fail(TG_ERROR_FORMAT, "{} is a journal of version {}, and this truegreen reads version 1: upgrade it",
             file_name, version);
    JournalHeader header;
    std::string_view origin;
    if (!read("origin", origin) || !read("compact_at", header.compact_at) ||
        !read("undo_rows", header.undo_rows) || !read("undo_receipts", header.undo_receipts))
        return std::nullopt;
    header.origin = origin;
    return header;
}

} // namespace tg
