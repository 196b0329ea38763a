#pragma once

#include <string>
#include <sys/types.h>
#include <utility>
#include <vector>

#include "workspace/glob.h"
#include "workspace/workspace.h"

namespace tg {

// Files that are not code, whatever git says: our own, and those that the run is known to write.
class Exclusions {
public:
    explicit Exclusions(const Workspace &workspace);

    // Each is an absolute path, which covers what is beneath it too, or an absolute glob.
    void add(const Strings &outputs);

    bool covers(std::string_view path) const;
    // Whether a walk need not enter this directory.
    bool covers_all_in(std::string_view directory) const;
    // Whether this process's standard output or error is redirected to that file.
    bool is_our_output(dev_t device, ino_t inode) const;

private:
    void add_path(const Path &path);

    std::string root_;
    Strings paths_;                                   // sorted
    std::vector<std::pair<std::string, Glob>> globs_; // each beneath its directory
    std::vector<std::pair<dev_t, ino_t>> streams_;
};

} // namespace tg
