#pragma once

#include <map>
#include <optional>
#include <string>

#include "workspace/fingerprint.h"
#include "workspace/go_variant.h"

namespace tg {

// What a package is built from, or what its tests add to that.
struct GoUnit {
    Strings files; // sources and embedded files, relative to the package
    Strings embed_patterns;
    Strings imports;
};

struct ListedPackage {
    std::string directory;
    bool is_matched = false; // by the patterns, as opposed to merely imported
    bool is_standard = false;
    bool has_error = false;
    bool has_cgo = false;
    std::string cached_module; // "PATH@VERSION", if it comes from the module cache
    std::string language;      // the `go` line of its module
    std::string godebug;       // the defaults that its test binary gets
    Strings c_flags;
    Strings test_sources;
    GoUnit library;
    GoUnit tests;
};

// One build as Go sees it. Another module may resolve the same imports to other code.
struct GoListing {
    Variant variant;
    Strings module_files;                          // go.mod and go.work, which decide what an import means
    std::map<std::string, ListedPackage> packages; // the matched ones and all that their tests import
};

// Nullopt if there is no Go, or no module around the query's directory. No packages if Go cannot list them.
std::optional<GoListing> list_go_packages(const GoQuery &query, Cancel *cancel);

} // namespace tg
