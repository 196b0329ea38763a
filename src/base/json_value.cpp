#include "base/json_value.h"

#include <algorithm>

#include <simdjson.h>

namespace tg {
namespace {

using Type = JsonValue::Type;

constexpr size_t deepest = 128;

JsonValue convert(simdjson::dom::element element) {
    JsonValue value;
    simdjson::dom::array array;
    simdjson::dom::object object;
    std::string_view text;
    bool flag = false;
    if (element.get(text) == simdjson::SUCCESS) {
        value = {.type = Type::text, .text = std::string(text)};
    } else if (element.get(flag) == simdjson::SUCCESS) {
        value = {Type::boolean, flag ? 1 : 0};
    } else if (element.is_number()) {
        value.type = element.get(value.integer) == simdjson::SUCCESS ? Type::integer : Type::real;
    } else if (element.get(array) == simdjson::SUCCESS) {
        value.type = Type::array;
        value.items.reserve(array.size());
        for (const simdjson::dom::element item : array)
            value.items.push_back(convert(item));
    } else if (element.get(object) == simdjson::SUCCESS) {
        value.type = Type::object;
        value.items.reserve(object.size());
        for (const simdjson::dom::key_value_pair member : object)
            value.items.emplace_back(convert(member.value)).key = member.key;
    }
    return value;
}

} // namespace

std::optional<JsonValue> JsonValue::parse(std::string_view json) {
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    if (json.empty() || parser.allocate(json.size(), deepest) != simdjson::SUCCESS ||
        parser.parse(json.data(), json.size()).get(root) != simdjson::SUCCESS)
        return std::nullopt;
    return convert(root);
}

const JsonValue *JsonValue::find(std::string_view member) const {
    const auto found = std::ranges::find(items, member, &JsonValue::key);
    return found != items.end() ? &*found : nullptr;
}

const JsonValue &JsonValue::operator[](std::string_view member) const {
    static const JsonValue null;
    const JsonValue *found = find(member);
    return found != nullptr ? *found : null;
}

} // namespace tg
