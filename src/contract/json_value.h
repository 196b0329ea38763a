// JSON by value.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tg::contract {

struct JsonValue {
    // Equal for equal values: keys are sorted, whole numbers are exact at any size, and others are doubles.
    std::string canonical;
    size_t depth = 0;
    bool has_nul = false;
    bool has_big_integer = false; // one that a double cannot hold
    bool has_odd_key = false;     // one that document stores reserve
};

// nullopt unless `text` is one JSON value.
std::optional<JsonValue> read_json(std::string_view text);

// A JSON string in ASCII alone, which keeps NULs, survives any locale, and shows invisible differences.
std::string ascii_json_string(std::string_view text);

} // namespace tg::contract
