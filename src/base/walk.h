#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tg {

struct DirectoryEntry {
    enum class Type { file, directory, link, special, unreadable_directory };
    std::string name;
    Type type;
};

// Sorted by name. Empty if the directory is gone, and nullopt if it cannot be read.
std::optional<std::vector<DirectoryEntry>> list_directory(const std::string &directory);

// The same, where a directory that cannot be read may count as empty.
std::vector<DirectoryEntry> entries_of(const std::string &directory);

// Visits what is beneath `directory`, and enters a directory if `visit` returns true. It follows no link.
// A directory that turns out to be unreadable is visited a second time, as such.
using Visitor = std::function<bool(const std::string &path, const DirectoryEntry &entry)>;
void walk_tree(const std::string &directory, const Visitor &visit);

// Walks handle paths as text, because std::filesystem::path allocates for each component.
std::string child_path(std::string_view directory, std::string_view name);
std::string_view file_name(std::string_view path);
// What follows `directory` in `path`: empty if they are the same, and nullopt if `path` is outside.
std::optional<std::string_view> path_within(std::string_view directory, std::string_view path);

} // namespace tg
