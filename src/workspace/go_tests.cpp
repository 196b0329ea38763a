#include "workspace/go_tests.h"

#include <algorithm>

namespace tg {
namespace {

bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

bool is_name_character(char c) {
    return is_lower(c) || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           static_cast<unsigned char>(c) >= 0x80;
}

size_t size_through(std::string_view text, std::string_view closer, size_t from) {
    const size_t found = text.find(closer, from);
    return found == std::string_view::npos ? text.size() : found + closer.size();
}

size_t token_size(std::string_view text) {
    if (text.starts_with("//"))
        return size_through(text, "\n", 2);
    if (text.starts_with("/*"))
        return size_through(text, "*/", 2);
    if (text[0] == '`')
        return size_through(text, "`", 1);
    if (text[0] == '"' || text[0] == '\'') {
        size_t end = 1;
        while (end < text.size() && text[end] != text[0])
            end += text[end] == '\\' ? 2 : 1;
        return std::min(text.size(), end + 1);
    }
    return std::max<size_t>(1, std::ranges::find_if_not(text, is_name_character) - text.begin());
}

// The tokens outside all braces, without blanks and comments.
std::vector<std::string_view> top_level_tokens(std::string_view source) {
    std::vector<std::string_view> tokens;
    for (int depth = 0; !source.empty();) {
        const std::string_view token = source.substr(0, token_size(source));
        source.remove_prefix(token.size());
        depth += static_cast<int>(token == "{") - static_cast<int>(token == "}");
        if (depth == 0 && !trim(token).empty() && !token.starts_with("//") && !token.starts_with("/*"))
            tokens.push_back(token);
    }
    return tokens;
}

} // namespace

Strings declared_go_tests(std::string_view source) {
    const std::vector<std::string_view> tokens = top_level_tokens(source);
    Strings names;
    for (auto token = tokens.begin(); tokens.end() - token > 2; ++token) {
        std::string_view rest = token[1];
        if (*token != "func" || !consume(rest, "Test") || (!rest.empty() && is_lower(rest[0])))
            continue;
        // The parameter's type tells a test from TestMain.
        auto type = std::find(token, tokens.end(), ")") - 1;
        if (*type == ",")
            --type;
        if (*type == "T")
            names.emplace_back(token[1]);
    }
    return names;
}

} // namespace tg
