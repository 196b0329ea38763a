#include "workspace/leftovers.h"

#include <algorithm>
#include <array>

namespace tg {
namespace {

bool has(std::span<const DirectoryEntry> entries, std::string_view name) {
    const auto found = std::ranges::lower_bound(entries, name, std::less(), &DirectoryEntry::name);
    return found != entries.end() && found->name == name;
}

bool is_source(const DirectoryEntry &entry) {
    constexpr std::array endings{".py",        ".go",    ".rs",         "pyproject.toml",
                                 "Cargo.toml", "go.mod", "meson.build", "CMakeLists.txt"};
    return std::ranges::any_of(endings,
                               [&](std::string_view ending) { return entry.name.ends_with(ending); });
}

} // namespace

bool is_leftover_path(std::string_view path) {
    constexpr std::array<std::string_view, 6> names{"__pycache__", ".coverage",   ".hypothesis",
                                                    "CMakeFiles",  "go.work.sum", ".pytest_cache"};
    const std::string_view name = file_name(path);
    // Not .coveragerc, which is configuration.
    return std::ranges::count(names, name) != 0 || name.ends_with(".pyc") || name.starts_with(".coverage.") ||
           path.ends_with("/Testing/Temporary");
}

bool holds_sources(std::span<const DirectoryEntry> entries) {
    return std::ranges::any_of(entries, is_source);
}

bool is_leftover_directory(std::span<const DirectoryEntry> sorted_entries) {
    const auto holds = [&](std::string_view name) { return has(sorted_entries, name); };
    // A build directory may hold generated sources, but not the file that it was configured from.
    if (holds("CMakeCache.txt"))
        return !holds("CMakeLists.txt");
    if (holds("meson-private"))
        return !holds("meson.build");
    const bool is_go_cache = holds("00") && holds("ff") && holds("README");
    // Cargo writes no tag into a target directory that nextest made first.
    const bool is_cache = holds("CACHEDIR.TAG") || holds(".rustc_info.json");
    return (is_cache || holds("pyvenv.cfg") || is_go_cache) && !holds_sources(sorted_entries);
}

} // namespace tg
