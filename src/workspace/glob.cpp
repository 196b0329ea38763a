#include "workspace/glob.h"

#include <fnmatch.h>
#include <set>
#include <sys/stat.h>

#include "base/walk.h"

namespace tg {
namespace {

constexpr std::string_view special_characters = "*?[\\";

bool is_plain(std::string_view text) {
    return text.find_first_of(special_characters) == std::string_view::npos;
}

// The one name that a component matches, if it has no wildcard.
std::optional<std::string> literal_name(std::string_view component) {
    std::string name;
    for (size_t i = 0; i < component.size(); ++i) {
        const bool is_escape = component[i] == '\\' && i + 1 < component.size();
        if (!is_escape && !is_plain(component.substr(i, 1)))
            return std::nullopt;
        name += component[is_escape ? ++i : i];
    }
    return name;
}

bool is_any_depth(std::string_view component) {
    return component.size() >= 2 && component.find_first_not_of('*') == std::string_view::npos;
}

bool exists(const std::string &path) {
    struct stat info {};
    return lstat(path.c_str(), &info) == 0;
}

void add_directories_beneath(const std::string &directory, std::set<std::string> &found) {
    if (!found.insert(directory).second)
        return;
    walk_tree(directory, [&](const std::string &path, const DirectoryEntry &entry) {
        return entry.type == DirectoryEntry::Type::directory && entry.name != ".git" &&
               found.insert(path).second;
    });
}

std::set<std::string> expand_component(const std::set<std::string> &directories, std::string_view component) {
    const Glob glob(component);
    const std::optional<std::string> literal = literal_name(component);
    std::set<std::string> found;
    for (const std::string &directory : directories) {
        if (is_any_depth(component)) {
            add_directories_beneath(directory, found);
        } else if (literal) {
            found.insert(child_path(directory, *literal));
        } else {
            for (const DirectoryEntry &entry : entries_of(directory))
                if (glob.matches(entry.name))
                    found.insert(child_path(directory, entry.name));
        }
    }
    return found;
}

} // namespace

Glob::Glob(std::string_view pattern) {
    for (const std::string_view component : split(pattern, '/')) {
        if (is_any_depth(component))
            parts_.push_back({Part::Kind::any_depth, {}});
        else if (std::optional<std::string> name = literal_name(component))
            parts_.push_back({Part::Kind::literal, std::move(*name)});
        else if (component.starts_with('*') && is_plain(component.substr(1)))
            parts_.push_back({Part::Kind::suffix, std::string(component.substr(1))});
        else
            parts_.push_back({Part::Kind::wildcard, std::string(component)});
    }
    if (parts_.back().kind == Part::Kind::any_depth)
        parts_.push_back({Part::Kind::suffix, {}});
}

bool Glob::Part::matches(std::string_view name) const {
    if (kind == Kind::wildcard)
        return fnmatch(text.c_str(), std::string(name).c_str(), 0) == 0;
    return kind == Kind::suffix ? name.ends_with(text) : name == text;
}

// After a mismatch only the last `**` takes one more name, so the time is never exponential.
bool Glob::matches(std::span<const std::string_view> names) const {
    size_t part = 0;
    size_t resume_part = 0;
    size_t resume_name = 0;
    for (size_t name = 0; name < names.size();) {
        if (part < parts_.size() && parts_[part].kind == Part::Kind::any_depth) {
            resume_part = ++part;
            resume_name = name;
        } else if (part < parts_.size() && parts_[part].matches(names[name])) {
            ++part;
            ++name;
        } else if (resume_part != 0) {
            part = resume_part;
            name = ++resume_name;
        } else {
            return false;
        }
    }
    return part == parts_.size();
}

std::string escape_glob(std::string_view path) {
    std::string pattern;
    for (const char c : path) {
        if (!is_plain({&c, 1}))
            pattern += '\\';
        pattern += c;
    }
    return pattern;
}

GlobParts split_glob(const std::string &absolute_pattern) {
    std::string fixed = "/";
    for (const std::string_view component : split(absolute_pattern, '/')) {
        if (component.empty())
            continue;
        // "$PWD/*.xml" should work in a directory named "build[1]".
        const std::string as_spelled = child_path(fixed, component);
        if (is_plain(component) || (!contains(component, "*") && exists(as_spelled)))
            fixed = as_spelled;
        else if (const std::optional<std::string> name = literal_name(component))
            fixed = child_path(fixed, *name);
        else
            return {fixed, absolute_pattern.substr(component.data() - absolute_pattern.data())};
    }
    return {fixed, {}};
}

std::vector<Path> expand_glob(const std::string &absolute_pattern) {
    auto [fixed, rest] = split_glob(absolute_pattern);
    if (is_any_depth(file_name(rest)))
        rest += "/*";
    std::set<std::string> paths{fixed};
    for (const std::string_view component : split(rest, '/'))
        if (!component.empty())
            paths = expand_component(paths, component);

    std::vector<Path> files;
    for (const std::string &path : paths)
        if (struct stat info{}; stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode))
            files.emplace_back(path);
    return files;
}

} // namespace tg
