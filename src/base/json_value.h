#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tg {

// A small JSON document that has been read. What is absent reads as null, and the wrong type as empty.
struct JsonValue {
    enum class Type { null, boolean, integer, real, text, array, object };
    Type type = Type::null;
    int64_t integer = 0; // 1 for true
    std::string text{};
    std::string key{};              // if it is a member of an object
    std::vector<JsonValue> items{}; // an array's, or an object's members

    static std::optional<JsonValue> parse(std::string_view json);

    const JsonValue *find(std::string_view member) const;
    const JsonValue &operator[](std::string_view member) const;
    bool is_null() const { return type == Type::null; }
    bool is_true() const { return type == Type::boolean && integer != 0; }
    bool is_false() const { return type == Type::boolean && integer == 0; }
};

} // namespace tg
