#include <simdjson.h>

#include "base/error.h"
#include "kube/value.h"

namespace tg::kube {
namespace {

using Type = simdjson::dom::element_type;

Value convert(simdjson::dom::element element) {
    Value value;
    switch (element.type()) {
    case Type::OBJECT:
        value.kind = Value::Kind::map;
        for (const auto [key, member] : simdjson::dom::object(element))
            value.items.emplace_back(convert(member)).key = key;
        value.sort_members();
        return value;
    case Type::ARRAY:
        value.kind = Value::Kind::list;
        for (const simdjson::dom::element item : simdjson::dom::array(element))
            value.items.push_back(convert(item));
        return value;
    case Type::STRING:
        return {Value::Kind::string, std::string(std::string_view(element))};
    case Type::NULL_VALUE:
        return {Value::Kind::null};
    case Type::DOUBLE:
        return {Value::Kind::literal, fmt::format("{}", static_cast<double>(element))};
    default:
        return {Value::Kind::literal, simdjson::minify(element)};
    }
}

} // namespace

Value parse_json(std::string_view text, std::string_view source) {
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    if (const auto error = parser.parse(text.data(), text.size()).get(root))
        fail(TG_ERROR_FORMAT, "{} is not JSON: {}", source, simdjson::error_message(error));
    return convert(root);
}

std::optional<std::vector<Value>> parse_json_stream(std::string_view text) {
    const simdjson::padded_string padded(text);
    simdjson::dom::parser parser;
    simdjson::dom::document_stream stream;
    if (parser.parse_many(padded, padded.size() + 1).get(stream) != simdjson::SUCCESS)
        return std::nullopt;
    std::vector<Value> values;
    for (auto document : stream) {
        if (document.error() != simdjson::SUCCESS)
            return std::nullopt;
        values.push_back(convert(document.value_unsafe()));
    }
    if (values.empty() || stream.truncated_bytes() != 0)
        return std::nullopt;
    return values;
}

} // namespace tg::kube
