// Small steps for taking runners' lines apart.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/text.h"

namespace tg {

constexpr size_t not_found = std::string_view::npos;

struct TextHash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

// A hash map that can be searched with a view.
template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

// A letter, a digit, an underscore or a byte of a character beyond ASCII.
inline bool is_word_byte(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           static_cast<unsigned char>(c) >= 0x80;
}

// Removes `suffix` from the end of `text` if it is there.
inline bool consume_suffix(std::string_view &text, std::string_view suffix) {
    const bool found = text.ends_with(suffix);
    if (found)
        text.remove_suffix(suffix.size());
    return found;
}

// The text up to `mark`, or all of it.
inline std::string_view before(std::string_view text, std::string_view mark) {
    return text.substr(0, text.find(mark));
}

// The text past the first `mark`, or nothing.
inline std::string_view after(std::string_view text, std::string_view mark) {
    const size_t at = text.find(mark);
    return at == not_found ? std::string_view() : text.substr(at + mark.size());
}

// Removes the blanks at the front, and says how many there were.
size_t consume_blanks(std::string_view &text);
// Removes the text up to the next blank, and the blanks after it.
std::string_view consume_word(std::string_view &text);
// Removes a line and its ending.
std::string_view consume_line(std::string_view &text);
std::optional<size_t> consume_count(std::string_view &text);

// The duration that `text` starts with, or zero.
double parse_seconds(std::string_view text);

// ESC, and the DEL that stands for it on its way through an XML parser.
constexpr char escape_byte = '\x1b';
constexpr char escape_stand_in = '\x7f';

inline bool has_colour(std::string_view text) {
    return text.find(escape_byte) != not_found || text.find(escape_stand_in) != not_found;
}

std::string strip_colour(std::string_view text);

// Removes the time that a CI service put before a line, and says whether there was one.
bool consume_timestamp(std::string_view &line);

} // namespace tg
