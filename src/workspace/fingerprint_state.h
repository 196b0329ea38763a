// The insides of Fingerprints, shared by the files that implement it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workspace/fingerprint.h"
#include "workspace/go_build.h"

namespace tg {

struct Fingerprints::State {
    // Files beyond the work tree, and why they count.
    struct Part {
        std::string_view role;
        FileSet files;
    };

    State(Workspace opened, const Strings &outputs, Cancel *token);

    // Null unless this package has a fingerprint of its own.
    const GoBuild *own_build(const std::string &package) const;
    // The conditions of a build's packages or, for null, of the workspace.
    Variant variant_of(const GoBuild *build) const;
    // The tree, the inputs and what is executed.
    std::vector<FileSet *> file_sets();
    // Relative to the root, if it is inside.
    std::string display(const std::string &path) const;

    Workspace workspace;
    Cancel *cancel;
    Exclusions exclusions;
    FileSet tree;
    std::vector<Part> inputs;   // in every fingerprint
    std::vector<Part> executed; // in the workspace's only
    Variant variant;
    std::vector<GoBuild> go_builds;
    // Each matched package's place in `go_builds`; none if two modules give different code that name.
    std::map<std::string, std::optional<size_t>> go_packages;
};

} // namespace tg
