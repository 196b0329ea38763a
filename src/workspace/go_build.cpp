#include "workspace/go_build.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/walk.h"
#include "workspace/go_files.h"
#include "workspace/go_tests.h"

namespace tg {
namespace {

// The same directories that `./...` passes over.
bool is_skipped_by_go(std::string_view relative_path) {
    return std::ranges::any_of(split(relative_path, '/'), [](std::string_view name) {
        return name == "testdata" || name == "vendor" || name.starts_with('.') || name.starts_with('_');
    });
}

} // namespace

GoBuild::GoBuild(GoListing listing, const Path &root, const Exclusions &exclusions,
                 const FileSet::FirstScan &first)
    : variant_(std::move(listing.variant)), module_files_(std::move(listing.module_files)) {
    for (auto &[name, listed] : listing.packages)
        packages_.emplace(name, Package{std::move(listed)});
    for_each_package([&](Package &package) {
        const ListedPackage &listed = package.listed;
        if (listed.is_standard || listed.has_error || !listed.cached_module.empty())
            return;
        package.library = FileSet(go_library_files(listed, exclusions), first);
        if (listed.is_matched)
            package.tests = FileSet(go_test_files(listed, root, exclusions), first);
    });
    compute_digests();
}

Strings GoBuild::dependencies(const std::string &name) const {
    Strings pending = packages_.at(name).listed.tests.imports;
    pending.push_back(name);
    std::set<std::string> reached;
    while (!pending.empty()) {
        const auto found = packages_.find(pending.back());
        pending.pop_back();
        if (found == packages_.end() || found->second.listed.is_standard ||
            !reached.insert(found->first).second)
            continue;
        const Strings &imports = found->second.listed.library.imports;
        pending.insert(pending.end(), imports.begin(), imports.end());
    }
    reached.erase(name);
    return {reached.begin(), reached.end()};
}

Strings GoBuild::test_names(const std::string &name) const {
    const ListedPackage &package = packages_.at(name).listed;
    Strings names;
    for (const std::string &file : package.test_sources)
        std::ranges::move(declared_go_tests(read_if_regular(child_path(package.directory, file))),
                          std::back_inserter(names));
    return names;
}

void GoBuild::recheck() {
    for_each_package([](Package &package) {
        package.library.recheck();
        package.tests.recheck();
    });
    has_changes_ = std::ranges::any_of(packages_, [](const auto &entry) {
        return !entry.second.library.changed().empty() || !entry.second.tests.changed().empty();
    });
}

void GoBuild::apply_exclusions() {
    for (auto &[name, package] : packages_) {
        package.library.apply_exclusions();
        package.tests.apply_exclusions();
    }
    compute_digests();
}

void GoBuild::for_each_package(const std::function<void(Package &)> &work) {
    std::vector<Package *> all;
    for (auto &[name, package] : packages_)
        all.push_back(&package);
    constexpr size_t packages_per_batch = 32;
    parallel_for(all.size(), packages_per_batch, [&](size_t i) { work(*all[i]); });
}

void GoBuild::compute_digests() {
    std::set<std::string> visited;
    for (auto &[name, package] : packages_) {
        if (!package.listed.is_matched)
            continue;
        Hasher hasher;
        hasher.field(name).field(package.listed.godebug).field(package.tests.digest());
        if (add_imports(hasher, {name}, visited) &&
            add_imports(hasher, package.listed.tests.imports, visited))
            package.test_digest = hasher.digest();
    }
}

// Each package is hashed once, however many import it.
std::optional<Digest> GoBuild::library_digest(const std::string &name, std::set<std::string> &visited) {
    const auto found = packages_.find(name);
    if (found == packages_.end())
        return std::nullopt;
    Package &package = found->second;
    const ListedPackage &listed = package.listed;
    if (visited.insert(name).second && !listed.has_error) {
        Hasher hasher;
        hasher.field(name).field(listed.cached_module).field(listed.language).field(package.library.digest());
        if (add_imports(hasher, listed.library.imports, visited))
            package.library_digest = hasher.digest();
    }
    return package.library_digest;
}

bool GoBuild::add_imports(Hasher &hasher, const Strings &imports, std::set<std::string> &visited) {
    for (const std::string &name : std::set(imports.begin(), imports.end())) {
        // The toolchain's version stands for these.
        if (const auto found = packages_.find(name);
            found != packages_.end() && found->second.listed.is_standard)
            continue;
        const std::optional<Digest> digest = library_digest(name, visited);
        if (!digest)
            return false;
        hasher.field(*digest);
    }
    return true;
}

std::vector<Path> go_module_directories(const Workspace &workspace, const FileSet &tree) {
    const std::string root = workspace.root;
    std::set<Path> directories;
    for (const FileState &file : tree.files())
        if (file_name(file.path) == "go.mod" && !is_skipped_by_go(path_within(root, file.path).value_or("")))
            directories.insert(Path(file.path).parent_path());

    // The module around the caller may be ignored or, with no repository, begin above the workspace.
    for (Path around = workspace.directory; around.has_relative_path(); around = around.parent_path()) {
        if (std::error_code ignored; std::filesystem::exists(around / "go.mod", ignored)) {
            directories.insert(path_within(root, around.native()) ? around : workspace.root);
            break;
        }
        if (is_repository_root(around))
            break;
    }
    return {directories.begin(), directories.end()};
}

} // namespace tg
