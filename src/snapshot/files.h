// The walk of the domain "files".
#pragma once

#include "snapshot/file_item.h"

namespace tg::snapshot {

struct Walk {
    // Items whose stamps are trusted, so that their files are not read again.
    std::span<const Item> earlier{};
    // Called, on any thread, before a directory is listed, and before a file is read that can change
    // without an event in its directory.
    std::function<void(const std::string &path, bool is_directory)> watch{};
};

// The items at and beneath `paths`, in order. A path that is not one of the scope's own is not entered if
// another filesystem is mounted there.
Items walk_files(const Context &context, const Strings &paths, const Walk &walk);

} // namespace tg::snapshot
