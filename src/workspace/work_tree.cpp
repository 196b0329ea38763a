#include "workspace/work_tree.h"

#include <algorithm>
#include <map>
#include <memory>

#include "base/error.h"
#include "base/walk.h"
#include "workspace/ignore.h"
#include "workspace/leftovers.h"
#include "workspace/repository.h"

namespace tg {
namespace {

using Type = DirectoryEntry::Type;

constexpr size_t entry_limit_without_repository = 200'000;
constexpr uint64_t size_limit_without_repository = uint64_t{16} << 30;

// Where the walk is within one repository.
struct Scope {
    Scope(std::string root_directory, const Repository &git)
        : root(std::move(root_directory)), repository(git) {
        for (const Path &file : repository.ignore_files)
            rules.emplace_back(file, 0);
    }

    std::string_view relative(std::string_view path) const { return path_within(root, path).value_or(path); }

    bool ignores(bool is_directory) const {
        for (auto file = rules.rbegin(); file != rules.rend(); ++file)
            if (const std::optional<bool> ignored = file->ignores(names, is_directory))
                return *ignored;
        return false;
    }

    std::string root;
    const Repository &repository;
    std::vector<IgnoreRules> rules;      // the last file that speaks wins
    std::vector<std::string_view> names; // from the root to the current entry
};

class TreeLister {
public:
    TreeLister(const Path &root, const Exclusions &exclusions, Cancel *cancel)
        : root_(root), exclusions_(exclusions), cancel_(cancel), repository_(read_repository(root, cancel)) {
        if (!repository_)
            entries_left_ = entry_limit_without_repository;
    }

    bool has_repository() const { return repository_.has_value(); }

    Strings list() {
        const auto entries = list_directory(root_);
        if (!entries)
            fail_errno("read the directory", root_);
        const Repository none;
        Scope scope(root_, repository_ ? *repository_ : none);
        add_entries(scope, root_, *entries, false);
        // A recheck is neither cancelled nor refused.
        cancel_ = nullptr;
        entries_left_.reset();
        return std::exchange(paths_, {});
    }

private:
    // In an ignored directory, only tracked files count.
    void add_entries(Scope &scope, const std::string &directory, const std::vector<DirectoryEntry> &entries,
                     bool only_tracked) {
        count(entries.size());
        const bool has_rules = !only_tracked && holds(entries, ".gitignore", Type::file);
        if (has_rules)
            scope.rules.emplace_back(child_path(directory, ".gitignore"), scope.names.size());
        for (const DirectoryEntry &entry : entries) {
            if (entry.name == ".git")
                continue;
            scope.names.emplace_back(entry.name);
            add_entry(scope, child_path(directory, entry.name), entry.type, only_tracked);
            scope.names.pop_back();
        }
        if (has_rules)
            scope.rules.pop_back();
    }

    void add_entry(Scope &scope, std::string path, Type type, bool only_tracked) {
        const bool is_wanted = scope.repository.tracks(scope.relative(path)) ||
                               !(only_tracked || type == Type::special || is_leftover_path(path) ||
                                 scope.ignores(type == Type::directory));
        if (type == Type::directory)
            add_directory(scope, path, !is_wanted);
        else if (is_wanted)
            paths_.push_back(std::move(path));
    }

    void add_directory(Scope &scope, const std::string &path, bool only_tracked) {
        const bool has_tracked = scope.repository.tracks_beneath(scope.relative(path));
        if ((only_tracked && !has_tracked) || exclusions_.covers_all_in(path))
            return;
        const auto entries = list_directory(path);
        if (!entries) {
            paths_.push_back(path);
        } else if (const Repository *nested = has_tracked ? nullptr : nested_repository(path, *entries)) {
            Scope inner(path, *nested);
            add_entries(inner, path, *entries, false);
        } else {
            only_tracked |= is_leftover_directory(*entries) && !has_tracked_sources(scope, path, *entries);
            if (has_tracked || !only_tracked)
                add_entries(scope, path, *entries, only_tracked);
        }
    }

    static bool holds(const std::vector<DirectoryEntry> &entries, std::string_view name, Type type) {
        return std::ranges::any_of(
            entries, [&](const DirectoryEntry &entry) { return entry.name == name && entry.type == type; });
    }

    // A placeholder such as .gitkeep does not make a build directory into a source directory.
    static bool has_tracked_sources(const Scope &scope, const std::string &directory,
                                    const std::vector<DirectoryEntry> &entries) {
        return std::ranges::any_of(entries, [&](const DirectoryEntry &entry) {
            return !entry.name.starts_with('.') && !entry.name.starts_with("README") &&
                   scope.repository.tracks(scope.relative(child_path(directory, entry.name)));
        });
    }

    // One that cannot be read is walked as a plain directory.
    const Repository *nested_repository(const std::string &path, const std::vector<DirectoryEntry> &entries) {
        if (std::ranges::count(entries, ".git", &DirectoryEntry::name) == 0)
            return nullptr;
        const auto [place, is_new] = nested_.try_emplace(path);
        std::optional<Repository> &repository = place->second;
        try {
            if (is_new)
                repository = read_repository(path, cancel_);
        } catch (const Error &) {
            checkpoint(cancel_);
        }
        return repository ? &*repository : nullptr;
    }

    void count(size_t entries) {
        checkpoint(cancel_);
        if (!entries_left_)
            return;
        if (entries > *entries_left_)
            fail(
                TG_ERROR_LIMIT,
                "{} is not a repository and holds more than {} files: run in the project's own directory, or "
                "list what is not code in a .gitignore",
                root_, entry_limit_without_repository);
        *entries_left_ -= entries;
    }

    std::string root_;
    const Exclusions &exclusions_;
    Cancel *cancel_;
    std::optional<Repository> repository_;
    std::map<std::string, std::optional<Repository>> nested_;
    std::optional<size_t> entries_left_;
    Strings paths_;
};

} // namespace

FileSet scan_work_tree(const Path &root, const Exclusions &exclusions, Cancel *cancel) {
    const auto lister = std::make_shared<TreeLister>(root, exclusions, cancel);
    FileSet::FirstScan first{.cancel = cancel};
    if (!lister->has_repository())
        first.size_limit = size_limit_without_repository;
    return {{.base = root,
             .list = [lister] { return lister->list(); },
             .exclusions = &exclusions,
             .follows_links = false},
            first};
}

} // namespace tg
