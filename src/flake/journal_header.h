#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tg {

// A journal's first line. Its length is fixed, so that it can be rewritten in place.
struct JournalHeader {
    std::string origin;      // names this journal in its exports
    uint64_t compact_at = 0; // in bytes
    // While an append is under way, the sizes that the two files had before it; otherwise zero.
    uint64_t undo_rows = 0;
    uint64_t undo_receipts = 0;

    std::string encode() const;
    // Nothing if the line is not a header. One of another version is an error.
    static std::optional<JournalHeader> decode(std::string_view line, std::string_view file_name);
};

} // namespace tg
