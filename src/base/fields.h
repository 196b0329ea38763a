// The values that cross between a checker and its caller.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tg {

struct Field {
    using Value = std::variant<std::monostate, int64_t, std::string>;

    std::string name;
    Value value;
    size_t row = 0;
};

// Builds as `Fields().add("name", text).add("count", 3)`. A field that is missing reads as null.
class Fields {
public:
    Fields &add(std::string_view name, Field::Value value, size_t row = 0) &;
    Fields &&add(std::string_view name, Field::Value value, size_t row = 0) &&;

    const std::vector<Field> &all() const { return items_; }

    // These read the first field of that name, in any row. Another type is TG_ERROR_FORMAT.
    std::optional<std::string_view> text(std::string_view name) const;
    std::optional<int64_t> integer(std::string_view name) const;

    // Splits a list into its items. Rows are numbered without gaps, or it is TG_ERROR_FORMAT.
    std::vector<Fields> rows() const;

private:
    std::vector<Field> items_;
};

} // namespace tg
