#pragma once

#include <optional>
#include <vector>

#include "base/cancel.h"
#include "base/files.h"
#include "base/text.h"

namespace tg {

// All that a fingerprint needs from git. Content always comes from the disk, so filters, sparse checkouts
// and shallow histories cannot mislead it.
struct Repository {
    Strings tracked;                // relative to the root, sorted
    std::vector<Path> ignore_files; // the user's, then the repository's own

    bool tracks(std::string_view path) const;
    bool tracks_beneath(std::string_view directory) const;
};

// Nullopt if `root` has no repository, or only a pointer to one that is gone.
// Throws if neither libgit2 nor git can read it.
std::optional<Repository> read_repository(const Path &root, Cancel *cancel);

} // namespace tg
