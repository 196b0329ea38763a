#pragma once

#include <vector>

#include "workspace/file_set.h"

namespace tg {

// Test executables and the shared libraries under `build_directory`. Of an ELF file only what is loaded
// counts, less the build id and the search path for libraries, which record where it was built.
FileSource executable_files(const std::vector<Path> &executables, const Path &build_directory);

} // namespace tg
