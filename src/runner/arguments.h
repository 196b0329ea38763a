#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace tg {

// A runner's command line, understood just well enough to read, drop and add flags.
// Wherever `names` are taken they are separated by spaces, and "" stands for the positional arguments.
class Arguments {
public:
    Arguments() = default;
    // `with_values` are the flags that take a value, attached or as the next word.
    Arguments(std::span<const std::string> words, std::string_view with_values);

    bool has(std::string_view names) const;
    Strings values(std::string_view names) const;
    // The last value given, or empty text.
    std::string value(std::string_view names) const;

    Arguments only(std::string_view names) const { return filtered(names, true); }
    Arguments without(std::string_view names) const { return filtered(names, false); }

    // As the user spelled them.
    Strings words() const;
    // Each as "name" or "name=value".
    Strings normalised() const;

private:
    struct Item {
        std::string name;
        std::string value;
        bool has_value = false;
        Strings words;
    };
    Arguments filtered(std::string_view names, bool keep) const;

    std::vector<Item> items_;
};

bool is_one_of(std::string_view word, std::string_view names);

Strings operator+(Strings left, const Strings &right);

// Matches exactly `text`, in the regular expressions of Go, Python, Rust and POSIX.
std::string escape_regex(std::string_view text);

} // namespace tg
