#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <simdjson.h>

namespace tg {

using JsonObject = simdjson::dom::object;

// Parses one JSON object after another. Each lives until the next is parsed.
class JsonLineParser {
public:
    std::optional<JsonObject> parse(std::string_view line) {
        if (padded_.size() < line.size() + simdjson::SIMDJSON_PADDING)
            padded_.resize(line.size() + simdjson::SIMDJSON_PADDING);
        line.copy(padded_.data(), line.size());
        JsonObject object;
        if (parser_.parse(padded_.data(), line.size(), false).get(object) != simdjson::SUCCESS)
            return std::nullopt;
        return object;
    }

private:
    simdjson::dom::parser parser_;
    std::string padded_;
};

// The value, or zero or empty if it is missing or of another type.
template <typename Value, typename Element>
Value value_or_empty(const Element &element) {
    Value value{};
    return element.get(value) == simdjson::SUCCESS ? value : Value{};
}

template <typename Element>
std::string_view text_of(const Element &element) {
    return value_or_empty<std::string_view>(element);
}

} // namespace tg
