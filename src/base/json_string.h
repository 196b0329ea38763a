// JSON strings without a document, for writers of millions of small records.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <endian.h>
#include <string>
#include <string_view>

namespace tg {

// How many leading bytes are ASCII that a JSON string holds as it is.
inline size_t plain_json_prefix(std::string_view text) {
    constexpr uint64_t each = 0x0101010101010101;
    size_t size = 0;
    for (uint64_t word = 0; size + sizeof word <= text.size(); size += sizeof word) {
        std::memcpy(&word, text.data() + size, sizeof word);
        word = le64toh(word);
        // Subtracting sets the top bit of the first byte that is a control, a quote or a backslash.
        const uint64_t special =
            word | (word - each * ' ') | ((word ^ each * '"') - each) | ((word ^ each * '\\') - each);
        if (const uint64_t found = special & each * 0x80)
            return size + std::countr_zero(found) / 8;
    }
    const auto is_plain = [](unsigned char c) { return c >= ' ' && c < 0x80 && c != '"' && c != '\\'; };
    while (size < text.size() && is_plain(text[size]))
        ++size;
    return size;
}

// Appends `text` in quotes. Like Json::text, it replaces NULs and bytes that are not UTF-8.
void append_json_string(std::string &out, std::string_view text);

std::string json_string(std::string_view text);

} // namespace tg
