#include "base/text.h"

#include <algorithm>

#include <fmt/format.h>
#include <simdjson.h>

namespace tg {

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string join(const Strings &parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string count_of(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string abridge(const Strings &items, size_t shown) {
    if (items.size() <= shown)
        return join(items, ", ");
    return fmt::format("{} and {} more", fmt::join(items.data(), items.data() + shown, ", "),
                       items.size() - shown);
}

std::string valid_utf8(std::string_view bytes) {
    if (bytes.find('\0') == std::string_view::npos && simdjson::validate_utf8(bytes))
        return std::string(bytes);
    std::string text;
    while (!bytes.empty()) {
        const auto lead = static_cast<unsigned char>(bytes[0]);
        const std::string_view character =
            bytes.substr(0, 1 + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0));
        const bool valid = lead != 0 && (lead < 0x80 || simdjson::validate_utf8(character));
        text += valid ? character : "\xef\xbf\xbd";
        bytes.remove_prefix(valid ? character.size() : 1);
    }
    return text;
}

std::string printable(std::string_view bytes) {
    std::string line;
    for (const char c : valid_utf8(bytes)) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte >= 0x80 && byte < 0xa0 && line.back() == '\xc2') {
            line.pop_back();
            line += fmt::format("\\u{:04x}", byte);
        } else if (byte < 0x20 || byte == 0x7f) {
            line += fmt::format("\\x{:02x}", byte);
        } else {
            line += c;
        }
    }
    return line;
}

std::string shell_quote(std::string_view word) {
    const auto is_plain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               contains("_-+=.,/:@%", {&c, 1});
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain))
        return std::string(word);
    return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

std::string shell_line(const Strings &words) {
    Strings quoted;
    for (const std::string &word : words)
        quoted.push_back(shell_quote(word));
    return join(quoted, " ");
}

} // namespace tg
