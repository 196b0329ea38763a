#include "results/scan.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tg {
namespace {

template <typename Predicate>
std::string_view consume_while(std::string_view &text, Predicate wanted) {
    const std::string_view taken(text.begin(), std::ranges::find_if_not(text, wanted));
    text.remove_prefix(taken.size());
    return taken;
}

// In `shape`, a 9 stands for any digit.
bool consume_shape(std::string_view &text, std::string_view shape) {
    const auto fits = [](char wanted, char c) { return wanted == '9' ? is_digit(c) : wanted == c; };
    const bool found = std::ranges::equal(shape, text.substr(0, shape.size()), fits);
    if (found)
        text.remove_prefix(shape.size());
    return found;
}

} // namespace

size_t consume_blanks(std::string_view &text) {
    return consume_while(text, is_blank).size();
}

std::string_view consume_word(std::string_view &text) {
    const std::string_view word = consume_while(text, std::not_fn(is_blank));
    consume_blanks(text);
    return word;
}

std::string_view consume_line(std::string_view &text) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    consume_suffix(line, "\r");
    return line;
}

std::optional<size_t> consume_count(std::string_view &text) {
    size_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc())
        return std::nullopt;
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    return count;
}

double parse_seconds(std::string_view text) {
    double seconds = 0;
    const char *end = std::from_chars(text.data(), text.data() + text.size(), seconds).ptr;
    if (end != text.data() + text.size() && *end == ',' && text.size() < 32) {
        // Surefire groups thousands, as in "1,234.5", and some locales have a decimal comma.
        std::string plain(text);
        if (contains(text, "."))
            std::erase(plain, ',');
        std::ranges::replace(plain, ',', '.');
        std::from_chars(plain.data(), plain.data() + plain.size(), seconds);
    }
    return std::isfinite(seconds) && seconds > 0 ? seconds : 0;
}

std::string strip_colour(std::string_view text) {
    std::string plain;
    plain.reserve(text.size());
    while (true) {
        plain += consume_while(text, [](char c) { return c != escape_byte && c != escape_stand_in; });
        if (text.empty())
            return plain;
        text.remove_prefix(1);
        if (consume(text, "[") || consume(text, "(")) {
            consume_while(text, [](char c) { return c >= ' ' && c < '@'; });
            if (!text.empty() && text[0] >= '@' && text[0] <= '~')
                text.remove_prefix(1);
            consume(text, "\x0f"); // some terminals' reset ends with this
        }
    }
}

bool consume_timestamp(std::string_view &line) {
    std::string_view rest = line;
    const bool bracketed = consume(rest, "[");
    if (rest.empty() || !is_digit(rest[0]))
        return false;
    const bool dated = consume_shape(rest, "9999-99-99T") || consume_shape(rest, "9999-99-99 ");
    if (!consume_shape(rest, "99:99:99"))
        return false;
    consume_while(rest, [](char c) { return is_digit(c) || contains(".,Z+-:", {&c, 1}); });
    if ((bracketed && !consume(rest, "]")) || !(rest.empty() || consume(rest, " ")))
        return false;
    if (dated && !consume_shape(rest, "99O ")) // GitLab names the stream next
        consume_shape(rest, "99E ");
    if (!dated && !bracketed) // Jenkins leaves two spaces
        consume(rest, " ");
    line = rest;
    return true;
}

} // namespace tg
