#include "base/fields.h"

#include <algorithm>

#include "base/error.h"

namespace tg {
namespace {

template <typename T>
const T *find_value(const std::vector<Field> &fields, std::string_view name, std::string_view type) {
    const auto found = std::ranges::find(fields, name, &Field::name);
    if (found == fields.end() || std::holds_alternative<std::monostate>(found->value))
        return nullptr;
    if (!std::holds_alternative<T>(found->value))
        fail(TG_ERROR_FORMAT, "the field '{}' must be {}", name, type);
    return &std::get<T>(found->value);
}

} // namespace

Fields &Fields::add(std::string_view name, Field::Value value, size_t row) & {
    items_.push_back({std::string(name), std::move(value), row});
    return *this;
}

Fields &&Fields::add(std::string_view name, Field::Value value, size_t row) && {
    return std::move(add(name, std::move(value), row));
}

std::optional<std::string_view> Fields::text(std::string_view name) const {
    const auto *value = find_value<std::string>(items_, name, "text");
    return value != nullptr ? std::optional<std::string_view>(*value) : std::nullopt;
}

std::optional<int64_t> Fields::integer(std::string_view name) const {
    const auto *value = find_value<int64_t>(items_, name, "an integer");
    return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::vector<Fields> Fields::rows() const {
    std::vector<Fields> rows;
    for (const Field &field : items_) {
        if (field.row >= items_.size())
            fail(TG_ERROR_FORMAT, "a list has a row {} but lacks earlier ones", field.row);
        rows.resize(std::max(rows.size(), field.row + 1));
        rows[field.row].add(field.name, field.value);
    }
    for (size_t row = 0; row < rows.size(); ++row)
        if (rows[row].items_.empty())
            fail(TG_ERROR_FORMAT, "a list lacks its row {}", row);
    return rows;
}

} // namespace tg
