#pragma once

#include "workspace/file_set.h"

namespace tg {

// The tracked and unignored files under `root`, those of submodules and nested repositories included.
// Outside a repository, throws TG_ERROR_LIMIT rather than hash a home directory or a whole disk.
FileSet scan_work_tree(const Path &root, const Exclusions &exclusions, Cancel *cancel);

} // namespace tg
