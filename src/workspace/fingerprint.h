#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/hash.h"
#include "base/process.h"
#include "workspace/workspace.h"

namespace tg {

// How to ask `go list` about the packages under test.
struct GoQuery {
    std::string program = "go";
    Path directory{};          // if empty, the workspace's
    Strings flags{};           // the build flags from the command line, each as "-name" or "-name=value"
    Strings patterns{};        // if empty, every package of every module in the workspace
    Environment environment{}; // what the command changes
};

// The code under test and its variant, as they were when each part was added.
class Fingerprints {
public:
    // Hashes the work tree, less the quarantine, our own files and `outputs` (absolute paths or globs).
    // `cancel` also stops the add_ functions, and must outlive the last call to one of them.
    Fingerprints(const Workspace &workspace, const Strings &outputs, Cancel *cancel);
    Fingerprints(Fingerprints &&) noexcept;
    ~Fingerprints();

    // A condition of the run, such as a toolchain's version or a flag. Paths in the workspace are made
    // relative.
    void add_variant(const std::string &name, const std::string &value);
    // Gives these packages fingerprints of their own. If Go cannot list them, they keep the work tree's.
    void add_go_packages(const GoQuery &query);
    // Test executables, and the shared libraries under `build_directory`.
    void add_executables(const std::vector<Path> &executables, const Path &build_directory);
    // What an interpreter can import from outside the work tree: `sys.path` without the standard library.
    void add_python_path(const std::vector<Path> &directories);
    // Leaves out files that turned out to be the run's own reports.
    void exclude(const Strings &outputs);

    // The work tree alone, with no variant.
    Digest tree() const;
    // A Go package's fingerprint; for any other name, the workspace's. `selection` is empty for all tests.
    Digest of(const std::string &package, const std::string &selection = {}) const;

    // The Go packages that matched the patterns, in order.
    Strings go_packages() const;
    // The Test functions that a Go package declares.
    Strings go_tests(const std::string &package) const;
    // What a quarantine entry's variant is matched against: os, arch, race, tags and the user's labels.
    std::map<std::string, std::string> labels() const;

    // Looks at the disk again. An edit that was undone in between is still a change.
    void recheck();
    // The inputs of `of(package)` that any recheck found changed, added or removed.
    Strings changed_inputs(const std::string &package) const;
    // The work tree as the last recheck found it.
    Digest latest_tree() const;

    std::string render(tg_format format, bool explain, const std::string &selection = {}) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace tg
