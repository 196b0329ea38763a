#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tg {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const Strings &parts, std::string_view separator);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// Removes `prefix` from the front of `text` if it is there.
inline bool consume(std::string_view &text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found)
        text.remove_prefix(prefix.size());
    return found;
}

// "1 test", "2 tests".
std::string count_of(size_t count, std::string_view noun);

// The first few items, then "and N more".
std::string abridge(const Strings &items, size_t shown = 3);

// Replaces NULs and bytes that are not UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view bytes);

// Valid UTF-8 on one line, with control characters spelled out, so that it cannot drive a terminal.
std::string printable(std::string_view bytes);

// Quotes for a POSIX shell, only where needed.
std::string shell_quote(std::string_view word);
std::string shell_line(const Strings &words);

} // namespace tg
