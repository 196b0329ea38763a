#pragma once

#include "base/files.h"
#include "base/options.h"

namespace tg {

struct Workspace {
    Path directory; // where the caller works; canonical
    Path root;      // the repository around it, else the directory itself; canonical
    // The caller's options over the settings file. Paths and globs from the settings are relative to the
    // root and the caller's to `directory`; here both have been made absolute.
    Options options;

    Path quarantine_file() const;
    // Where a quarantine file is looked for when no option names one, in order.
    std::vector<Path> default_quarantine_files() const;
    // This workspace's own directory in the cache. It may not exist yet.
    Path cache_directory() const;
};

Workspace open_workspace(const Options &options);

// Whether `directory` has a `.git`: a repository, or a file that points to one.
bool is_repository_root(const Path &directory);

} // namespace tg
