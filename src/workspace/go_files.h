#pragma once

#include "workspace/file_set.h"
#include "workspace/go_list.h"

namespace tg {

// A package's sources, the headers that they include, and what they embed. A recheck sees new files too.
FileSource go_library_files(const ListedPackage &package, const Exclusions &exclusions);

// Its test files, what they embed, and its testdata directory, ignored or not. Links to directories are
// followed as far as they stay within `root`.
FileSource go_test_files(const ListedPackage &package, const Path &root, const Exclusions &exclusions);

} // namespace tg
