// How users name items: "DOMAIN", "DOMAIN:GLOB", or a glob for any domain.
#pragma once

#include <optional>
#include <vector>

#include "workspace/glob.h"

namespace tg::snapshot {

// Makes a pattern for a relative path absolute.
std::string anchor_pattern(const std::string &pattern, const Path &root);

// The patterns of a list that concern one domain.
class Patterns {
public:
    Patterns(const Strings &patterns, std::string_view domain);

    bool empty() const { return !is_whole_domain_ && paths_.empty() && names_.empty(); }
    bool matches(std::string_view name) const;
    // Also if a directory above it matches. Only directories longer than `floor` bytes count.
    bool covers(std::string_view name, size_t floor = 0) const;
    // Whether a pattern for an absolute path may match beneath this directory.
    bool leads_beneath(std::string_view directory) const;

private:
    struct PathPattern {
        std::string prefix; // up to the first wildcard
        Glob glob;
    };
    bool is_files_;
    bool is_whole_domain_ = false;
    std::vector<PathPattern> paths_;
    Strings names_;
};

} // namespace tg::snapshot
