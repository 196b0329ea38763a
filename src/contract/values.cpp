#include "contract/values.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "contract/json_value.h"

namespace tg::contract {
namespace {

constexpr size_t longest_ordinary_text = 32 << 10;
constexpr size_t deepest_ordinary_json = 20;
constexpr std::string_view not_json = "not JSON: ";

bool is_number(FieldKind kind) {
    return kind == FieldKind::count || kind == FieldKind::position || kind == FieldKind::limit;
}

std::string form_of(FieldKind kind, const Field::Value &value) {
    if (const auto *integer = std::get_if<int64_t>(&value))
        return std::to_string(*integer);
    const auto *text = std::get_if<std::string>(&value);
    if (text == nullptr || (kind == FieldKind::json && text->empty()))
        return "null";
    if (kind != FieldKind::json)
        return ascii_json_string(*text);
    std::optional<JsonValue> json = read_json(*text);
    return json ? std::move(json->canonical) : std::string(not_json) + ascii_json_string(*text);
}

std::string_view json_extremity(const std::string &text) {
    const JsonValue json = read_json(text).value();
    if (json.has_nul)
        return "a NUL";
    if (json.has_big_integer)
        return "a JSON integer past 2^53";
    if (json.depth > deepest_ordinary_json)
        return "deeply nested JSON";
    if (json.has_odd_key)
        return "an unusual JSON key";
    return json.canonical.starts_with('{') ? "" : "JSON that is no object";
}

std::string lowered(std::string text) {
    std::ranges::transform(text, text.begin(),
                           [](char c) { return c >= 'A' && c <= 'Z' ? c + 'a' - 'A' : c; });
    return text;
}

std::string how_altered(const FieldSpec &field, const std::string &expected, const std::string &actual) {
    if (contains(expected, "\\u0000"))
        return "was cut or changed at a NUL; a store that cannot keep one must refuse it";
    if (expected == R"(" ")" || expected == R"("\n")")
        return "had its white space trimmed";
    if (actual == "null" || actual == "\"\"" || actual == "0")
        return "was dropped";
    if (is_number(field.kind))
        return "came back as another number: is its column too narrow, or mixed up with another?";

    if (field.kind == FieldKind::text && actual.size() > 100 && !contains(actual, "\\") &&
        expected.starts_with(actual.substr(0, actual.size() - 1)))
        return fmt::format("was cut at {} bytes; a store must refuse what it cannot keep whole",
                           actual.size() - 2);
    if (expected.size() > 250 && actual.size() < expected.size() + not_json.size() + expected.size() / 100 &&
        (field.kind != FieldKind::json || actual.starts_with(not_json) || actual.size() < expected.size()))
        return "was cut short: is there a limit on its size? A store must refuse what it cannot keep whole";
    if (actual.starts_with(not_json))
        return "came back as something that is not JSON";
    if (field.kind == FieldKind::json && read_json(expected).value().has_big_integer)
        return "lost digits: its integers pass through a double";
    if (field.kind == FieldKind::json && actual.starts_with('"') && !expected.starts_with('"'))
        return "was encoded as JSON twice";
    if (contains(expected, "\\ud8"))
        return "lost an emoji or another character of four bytes, as MySQL's utf8mb3 does";
    if (contains(expected, "\\u"))
        return "had a control or non-ASCII character changed: check encodings, normalisation and line "
               "endings";
    return "came back changed";
}

} // namespace

std::string normal_form(const FieldSpec &field, const Fields &fields) {
    const auto found = std::ranges::find(fields.all(), field.name, &Field::name);
    if (found != fields.all().end())
        return form_of(field.kind, found->value);
    return is_number(field.kind) ? "0" : form_of(field.kind, "");
}

std::string shortened(std::string_view text) {
    if (text.size() <= 120)
        return std::string(text);
    return fmt::format("{}[{} more]{}", text.substr(0, 60), text.size() - 90, text.substr(text.size() - 30));
}

std::string shown(FieldKind kind, const Field::Value &value) {
    return shortened(form_of(kind, value));
}

std::string_view extremity(FieldKind kind, const Field::Value &value) {
    if (const auto *integer = std::get_if<int64_t>(&value))
        return *integer > INT32_MAX ? "a number past 2^31" : "";
    const auto *text = std::get_if<std::string>(&value);
    if (text == nullptr)
        return "";
    if (kind == FieldKind::id)
        return is_uuid(*text) ? "" : "an id that is no UUID";
    if (text->size() > longest_ordinary_text)
        return "a very large value";
    if (kind == FieldKind::json)
        return json_extremity(*text);
    return text->find('\0') != std::string::npos ? "a NUL" : "";
}

std::optional<Field::Value> plain_value(FieldKind kind, int64_t nth) {
    switch (kind) {
    case FieldKind::text:
        return fmt::format("{}{}", plain_text_stem, nth);
    case FieldKind::json:
        return fmt::format(R"({{"key{0}":{0}}})", nth);
    case FieldKind::count:
        return 1;
    case FieldKind::position:
        return nth;
    case FieldKind::time:
        return time_at(nth);
    default:
        return std::nullopt;
    }
}

bool is_overwritten(std::string_view form) {
    consume(form, not_json);
    return contains(form, "#") && form.find_first_not_of("\"#") == std::string_view::npos;
}

Mismatch alteration(const FieldSpec &field, const std::string &expected_form,
                    const std::string &actual_form) {
    Cause cause{"altered-value",
                fmt::format("The field {} {}", field.name, how_altered(field, expected_form, actual_form))};
    if (!cause.words.ends_with('?'))
        cause.words += '.';
    if (!field.waiver.empty())
        cause.words +=
            fmt::format(" A store that does not keep it can say so with the option {}.", field.waiver);
    return {is_overwritten(actual_form) ? aliased_buffer : cause,
            fmt::format("{} = {}", field.name, shortened(expected_form)),
            fmt::format("{} = {}", field.name, shortened(actual_form))};
}

Cause confusion(const std::string &asked, const std::string &written) {
    std::string how = "the store does not filter by the whole session id";
    if (lowered(asked) == lowered(written))
        how = "ids are compared without regard to case";
    else if (asked.find_first_of("%_*?.[") != std::string::npos)
        how = "the id may be taken as a pattern, as by LIKE, or have its punctuation replaced";
    else if (trim(asked) == trim(written))
        how = "spaces around an id are ignored";
    else if (contains(written, asked) || contains(asked, written))
        how = "an id matches another that contains it";
    else if (!is_uuid(asked) && !is_uuid(written))
        how = "ids are cut short, converted, or compared under a loose collation";
    return {"sessions-mixed", fmt::format("One session's data showed in another: {}.", how)};
}

} // namespace tg::contract
