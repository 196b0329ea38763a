#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "workspace/file_set.h"
#include "workspace/go_list.h"

namespace tg {

// The code of the packages in one listing.
class GoBuild {
public:
    struct Package {
        ListedPackage listed;
        FileSet library{};
        FileSet tests{};
        // With all that it imports. Neither is known if Go reported an error in any of that.
        std::optional<Digest> library_digest{};
        std::optional<Digest> test_digest{};
    };

    GoBuild(GoListing listing, const Path &root, const Exclusions &exclusions,
            const FileSet::FirstScan &first);

    const Variant &variant() const { return variant_; }
    const Strings &module_files() const { return module_files_; }
    const std::map<std::string, Package> &packages() const { return packages_; }
    // What the tests of a package import, directly or not, without the standard library; sorted.
    Strings dependencies(const std::string &name) const;
    Strings test_names(const std::string &name) const;

    void recheck();
    void apply_exclusions();
    bool has_changes() const { return has_changes_; }

private:
    void for_each_package(const std::function<void(Package &)> &work);
    void compute_digests();
    std::optional<Digest> library_digest(const std::string &name, std::set<std::string> &visited);
    bool add_imports(Hasher &hasher, const Strings &imports, std::set<std::string> &visited);

    Variant variant_;
    Strings module_files_;
    std::map<std::string, Package> packages_;
    bool has_changes_ = false;
};

// The directories to list from, for every package in the workspace.
std::vector<Path> go_module_directories(const Workspace &workspace, const FileSet &tree);

} // namespace tg
