// What test runners and build tools leave in a tree. Untracked, it is not code even if nobody ignored it.
#pragma once

#include <span>
#include <string_view>

#include "base/walk.h"

namespace tg {

bool is_leftover_path(std::string_view path);

// Whether there is a source file or a project's manifest among these entries.
bool holds_sources(std::span<const DirectoryEntry> entries);

// Whether a directory with these entries is a cache, a virtual environment or a build directory, and does
// not hold the sources as well.
bool is_leftover_directory(std::span<const DirectoryEntry> sorted_entries);

} // namespace tg
