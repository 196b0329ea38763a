#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace tg {

// A pattern for paths. Within a name, `*`, `?`, `[a-z]` and `\` work as in a shell, and also match a leading
// dot. A component `**` stands for any number of directories or, at the end, for everything beneath.
class Glob {
public:
    explicit Glob(std::string_view pattern);

    // `names` are the components of a path.
    bool matches(std::span<const std::string_view> names) const;
    bool matches(std::string_view path) const { return matches(split(path, '/')); }

private:
    struct Part {
        enum class Kind { literal, suffix, wildcard, any_depth };
        Kind kind;
        std::string text;

        bool matches(std::string_view name) const;
    };
    std::vector<Part> parts_;
};

// The pattern that matches only this path.
std::string escape_glob(std::string_view path);

// An absolute pattern, cut before its first wildcard. A name that exists as it is spelled is no wildcard.
struct GlobParts {
    std::string fixed; // a path
    std::string rest;  // a pattern beneath it, or empty
};
GlobParts split_glob(const std::string &absolute_pattern);

// The regular files that match, sorted. `**` enters neither links nor `.git`.
std::vector<Path> expand_glob(const std::string &absolute_pattern);

} // namespace tg
