#include "contract/json_value.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>

#include <fmt/core.h>
#include <simdjson.h>

#include "base/json_string.h"
#include "base/text.h"

namespace tg::contract {
namespace {

using simdjson::ondemand::json_type;

constexpr size_t deepest = 200;
constexpr int64_t most_digits = 400;
constexpr std::string_view largest_safe_integer = "9007199254740991";

std::string canonical_number(std::string_view token, JsonValue &value) {
    double approximate = 0;
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), approximate);
    if (error != std::errc() || end != token.data() + token.size() ||
        token.find_first_not_of("0123456789+-.eE") != std::string_view::npos)
        throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
    if (approximate == 0)
        return "0";

    const std::string sign = consume(token, "-") ? "-" : "";
    int64_t exponent = 0;
    const size_t mark = token.find_first_of("eE");
    if (mark != std::string_view::npos) {
        std::string_view power = token.substr(mark + 1);
        consume(power, "+");
        std::from_chars(power.data(), power.data() + power.size(), exponent);
    }
    std::string digits(token.substr(0, mark));
    if (const size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        exponent -= static_cast<int64_t>(digits.size() - point);
    }
    for (; digits.ends_with('0'); ++exponent)
        digits.pop_back();
    if (exponent < 0 || exponent > most_digits)
        return fmt::format("{}", approximate);
    digits.erase(0, digits.find_first_not_of('0')).append(exponent, '0');
    value.has_big_integer |= std::pair(digits.size(), std::string_view(digits)) >
                             std::pair(largest_safe_integer.size(), largest_safe_integer);
    return sign + digits;
}

std::string canonical_string(std::string_view text, JsonValue &value) {
    value.has_nul |= text.find('\0') != std::string_view::npos;
    return ascii_json_string(text);
}

// On-Demand rather than DOM, because only it gives a number's own digits. This visits every value.
std::string canonical(simdjson::ondemand::value node, size_t depth, JsonValue &value) {
    if (depth > deepest)
        throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    value.depth = std::max(value.depth, depth);
    Strings parts;
    switch (json_type(node.type())) {
    case json_type::array:
        for (auto item : node.get_array())
            parts.push_back(canonical(item.value(), depth + 1, value));
        return "[" + join(parts, ",") + "]";
    case json_type::object: {
        std::map<std::string, std::string> members;
        for (auto member : node.get_object()) {
            const std::string_view key = member.unescaped_key();
            value.has_odd_key |=
                key.empty() || key.starts_with('$') || key.starts_with("__") || contains(key, ".");
            members[canonical_string(key, value)] = canonical(member.value(), depth + 1, value);
        }
        for (const auto &[key, item] : members)
            parts.push_back(key + ":" + item);
        return "{" + join(parts, ",") + "}";
    }
    case json_type::string:
        return canonical_string(node.get_string(), value);
    case json_type::number:
        return canonical_number(trim(node.raw_json_token()), value);
    default:
        const std::string_view word = trim(node.raw_json_token());
        if (word != "true" && word != "false" && word != "null")
            throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
        return std::string(word);
    }
}

} // namespace

std::optional<JsonValue> read_json(std::string_view text) {
    // Inside a list, a scalar is read like any other value, and whatever trails it is an error.
    const simdjson::padded_string wrapped("[" + std::string(text) + "]");
    try {
        simdjson::ondemand::parser parser;
        simdjson::ondemand::document document = parser.iterate(wrapped);
        JsonValue value;
        size_t count = 0;
        for (auto item : document.get_array()) {
            value.canonical = canonical(item.value(), 0, value);
            ++count;
        }
        if (count == 1 && document.current_location().error() != simdjson::SUCCESS)
            return value;
    } catch (const simdjson::simdjson_error &) {
    }
    return std::nullopt;
}

std::string ascii_json_string(std::string_view text) {
    std::string quoted = "\"";
    for (;;) {
        const size_t plain = plain_json_prefix(text);
        quoted += text.substr(0, plain);
        text.remove_prefix(plain);
        if (text.empty())
            return quoted + '"';
        const auto lead = static_cast<unsigned char>(text[0]);
        const size_t size = std::min<size_t>(std::clamp(std::countl_one(lead), 1, 4), text.size());
        uint32_t point = size == 1 ? lead : lead & (0x7fU >> size);
        for (const char next : text.substr(1, size - 1))
            point = point << 6 | (next & 0x3f);
        text.remove_prefix(size);
        if (point == '"' || point == '\\' || point == '\n')
            quoted += {'\\', point == '\n' ? 'n' : static_cast<char>(point)};
        else if (point > 0xffff)
            quoted += fmt::format("\\u{:04x}\\u{:04x}", 0xd7c0 + (point >> 10), 0xdc00 + (point & 0x3ff));
        else
            quoted += fmt::format("\\u{:04x}", point);
    }
}

} // namespace tg::contract
