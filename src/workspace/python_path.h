#pragma once

#include <vector>

#include "workspace/file_set.h"

namespace tg {

// What Python can import from each of `directories`, and from the editable installs that they point to,
// that `tree` does not cover already. An installed distribution's RECORD stands for its files.
std::vector<FileSource> python_files(std::vector<Path> directories, const Path &root, const FileSet &tree,
                                     const Exclusions &exclusions);

} // namespace tg
