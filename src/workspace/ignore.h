#pragma once

#include <optional>
#include <span>
#include <vector>

#include "workspace/glob.h"

namespace tg {

// One file in the format of .gitignore. libgit2 cannot stand in: it drops a `!` rule that overrides another
// file's, and so would hide files that git shows.
class IgnoreRules {
public:
    // A file that cannot be read ignores nothing. `depth` counts the directories between it and the root.
    IgnoreRules(const Path &file, size_t depth);

    // What the last matching rule says of a path, given by its components from the root.
    std::optional<bool> ignores(std::span<const std::string_view> names, bool is_directory) const;

private:
    struct Rule {
        Glob glob;
        bool negated;
        bool only_directories;
        bool anchored;
    };
    void add(std::string_view line);

    std::vector<Rule> rules_; // last first
    size_t depth_;
};

} // namespace tg
