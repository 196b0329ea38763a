#include "snapshot/patterns.h"

#include <algorithm>
#include <fnmatch.h>

#include "base/walk.h"

namespace tg::snapshot {
namespace {

constexpr std::string_view wildcards = "*?[\\";

bool name_matches(const std::string &pattern, std::string_view name) {
    return pattern == name || (pattern.find_first_of(wildcards) != std::string::npos &&
                               fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0);
}

} // namespace

std::string anchor_pattern(const std::string &pattern, const Path &root) {
    std::string_view glob = pattern;
    const bool is_for_files = consume(glob, "files:");
    const size_t slash = glob.find('/');
    if (glob.size() > 1 && slash == glob.size() - 1 && !contains(glob, ":"))
        return "files:" + std::string(glob.substr(0, slash));
    if (slash == std::string_view::npos || slash == 0 || (!is_for_files && glob.find(':') < slash))
        return pattern;
    const Path base = glob.starts_with("**/") ? "/" : escape_glob(root.native());
    return "files:" + (base / glob).lexically_normal().native();
}

Patterns::Patterns(const Strings &patterns, std::string_view domain) : is_files_(domain == "files") {
    const std::string qualifier = std::string(domain) + ":";
    for (std::string_view pattern : patterns) {
        if (pattern == domain) {
            is_whole_domain_ = true;
            continue;
        }
        // Another domain's pattern keeps its qualifier, and so matches nothing here.
        consume(pattern, qualifier);
        if (is_files_ && pattern.starts_with('/')) {
            if (pattern.size() > 1 && pattern.ends_with('/'))
                pattern.remove_suffix(1);
            paths_.push_back(
                {std::string(pattern.substr(0, pattern.find_first_of(wildcards))), Glob(pattern)});
        } else if (!is_files_ || !contains(pattern, "/")) {
            names_.emplace_back(pattern);
        }
    }
}

bool Patterns::matches(std::string_view name) const {
    const std::string_view last = is_files_ ? file_name(name) : name;
    const auto matches_path = [&](const PathPattern &path) {
        return name.starts_with(path.prefix) && path.glob.matches(name);
    };
    return is_whole_domain_ || std::ranges::any_of(paths_, matches_path) ||
           std::ranges::any_of(names_,
                               [&](const std::string &pattern) { return name_matches(pattern, last); });
}

bool Patterns::covers(std::string_view name, size_t floor) const {
    if (!is_files_)
        return matches(name);
    for (; name.size() > floor && name.starts_with('/'); name = name.substr(0, name.rfind('/')))
        if (matches(name))
            return true;
    return false;
}

bool Patterns::leads_beneath(std::string_view directory) const {
    // A bare name may be anywhere.
    if (is_files_ &&
        std::ranges::any_of(names_, [](const std::string &name) { return !contains(name, ":"); }))
        return true;
    return std::ranges::any_of(paths_, [&](const PathPattern &path) {
        return path_within(directory, path.prefix) || directory.starts_with(path.prefix);
    });
}

} // namespace tg::snapshot
