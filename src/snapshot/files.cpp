#include "snapshot/files.h"

#include <algorithm>
#include <deque>
#include <fcntl.h>

#include "base/parallel.h"
#include "base/walk.h"

namespace tg::snapshot {
namespace {

using Device = std::pair<uint32_t, uint32_t>;

Device device_of(const struct statx &info) {
    return {info.stx_dev_major, info.stx_dev_minor};
}

// Where the walk starts, or a directory that it has found.
struct Node {
    std::string path;
    std::optional<Device> device{}; // that it must be on to be entered
    std::optional<Item> item{};
    std::vector<DirectoryEntry> entries{};
    size_t first_child = 0;
};

// A file that is yet to be read into its place among the items.
struct Leaf {
    size_t place;
    const Node *directory;
    const std::string *name;
};

class Walker {
public:
    Walker(const Context &context, const Walk &walk)
        : context_(context), walk_(walk), filter_(context.scope, "files"), reader_(context) {}

    // Directories are listed level by level and files read in batches, so that a tree of any shape keeps
    // every thread busy.
    Items run(const Strings &paths) {
        for (const std::string &path : paths)
            nodes_.push_back({path, device_above(path)});
        size_t count = paths.size();
        for (size_t first = 0, end = 0; (end = nodes_.size()) > first; first = end) {
            parallel_for(end - first, 8, [&](size_t index) { visit(nodes_[first + index]); });
            for (size_t index = first; index < end; ++index)
                count += add_children(nodes_[index]);
        }
        items_.reserve(count);
        for (size_t index = 0; index < paths.size(); ++index)
            lay_out(nodes_[index]);
        constexpr size_t batch = 32;
        parallel_for((leaves_.size() + batch - 1) / batch, 1, [&](size_t index) {
            read_leaves(
                std::span(leaves_).subspan(index * batch, std::min(batch, leaves_.size() - index * batch)));
        });
        std::erase_if(items_, [](const Item &item) { return item.name.empty(); });
        return std::move(items_);
    }

private:
    bool is_root(const std::string &path) const {
        return std::ranges::binary_search(context_.scope.paths, path);
    }

    std::optional<Device> device_above(const std::string &path) const {
        struct statx info {};
        if (is_root(path) || stat_entry(AT_FDCWD, Path(path).parent_path().c_str(), info) != 0)
            return std::nullopt;
        return device_of(info);
    }

    // Returns false, with what stands for the file in `item`, if it cannot be examined.
    bool examine(int directory, const char *name, const std::string &path, struct statx &info,
                 std::optional<Item> &item) const {
        if (const int code = stat_entry(directory, name, info)) {
            if (!means_vanished(code))
                item = unreadable_item(path, nullptr, code);
            return false;
        }
        if (walk_.watch && !S_ISDIR(info.stx_mode) &&
            (info.stx_nlink > 1 || (info.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 || is_root(path)))
            walk_.watch(path, false);
        return true;
    }

    void visit(Node &node) const {
        checkpoint(context_.cancel);
        struct statx info {};
        if (!examine(AT_FDCWD, node.path.c_str(), node.path, info, node.item))
            return;
        if (S_ISDIR(info.stx_mode)) {
            if (node.device && node.device != device_of(info)) {
                node.item = {node.path, "another filesystem"};
                return;
            }
            node.device = device_of(info);
            if (walk_.watch)
                walk_.watch(node.path, true);
            auto entries = list_directory(node.path);
            if (!entries) {
                const int code = errno;
                node.item = unreadable_item(node.path, &info, code);
                return;
            }
            node.entries = std::move(*entries);
            std::erase_if(node.entries, [&](const DirectoryEntry &entry) {
                const std::string path = child_path(node.path, entry.name);
                return filter_.prunes(path) || is_root(path);
            });
        }
        node.item =
            reader_.read(AT_FDCWD, node.path.c_str(), node.path, info, find_item(walk_.earlier, node.path));
    }

    size_t add_children(Node &node) {
        node.first_child = nodes_.size();
        for (const DirectoryEntry &entry : node.entries)
            if (entry.type == DirectoryEntry::Type::directory)
                nodes_.push_back({child_path(node.path, entry.name), node.device});
        return node.entries.size();
    }

    void lay_out(Node &node) {
        if (node.item)
            items_.push_back(std::move(*node.item));
        size_t child = node.first_child;
        for (const DirectoryEntry &entry : node.entries) {
            if (entry.type == DirectoryEntry::Type::directory) {
                lay_out(nodes_[child++]);
            } else {
                leaves_.push_back({items_.size(), &node, &entry.name});
                items_.emplace_back();
            }
        }
    }

    void read_leaves(std::span<const Leaf> leaves) {
        const Node *opened = nullptr;
        Fd directory;
        auto earlier = walk_.earlier.begin();
        uint64_t bytes = 0;
        for (const Leaf &leaf : leaves) {
            if (std::exchange(opened, leaf.directory) != leaf.directory)
                directory = Fd(open(opened->path.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
            const std::string path = child_path(opened->path, *leaf.name);
            const char *name = directory ? leaf.name->c_str() : path.c_str();
            if (earlier != walk_.earlier.end() && earlier->name != path)
                earlier =
                    std::ranges::lower_bound(earlier, walk_.earlier.end(), path, name_less, &Item::name);
            const Item *known =
                earlier != walk_.earlier.end() && earlier->name == path ? &*earlier++ : nullptr;

            struct statx info {};
            std::optional<Item> item;
            if (examine(directory.get(), name, path, info, item))
                item = reader_.read(directory.get(), name, path, info, known);
            if (item)
                items_[leaf.place] = std::move(*item);
            // The reader counts the whole chunks of a large file.
            bytes += info.stx_size % (size_t{64} << 10);
        }
        checkpoint(context_.cancel, bytes);
    }

    const Context &context_;
    const Walk &walk_;
    Filter filter_;
    FileReader reader_;
    std::deque<Node> nodes_;
    std::vector<Leaf> leaves_;
    Items items_;
};

bool is_nested(const Scope &scope, const std::string &root) {
    return std::ranges::any_of(
        scope.paths, [&](const std::string &other) { return other != root && path_within(other, root); });
}

} // namespace

Items walk_files(const Context &context, const Strings &paths, const Walk &walk) {
    // One of the scope's paths beneath another is walked by itself, as it may be on its own filesystem.
    Strings starts = paths;
    for (const std::string &root : context.scope.paths)
        if (std::ranges::any_of(paths,
                                [&](const std::string &path) { return path_within(path, root).has_value(); }))
            starts.push_back(root);
    std::ranges::sort(starts, name_less);
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

    Items items = Walker(context, walk).run(starts);
    if (std::ranges::any_of(context.scope.paths,
                            [&](const auto &root) { return is_nested(context.scope, root); }))
        std::ranges::sort(items, name_less, &Item::name);
    return items;
}

Domain collect_files(Context &context) {
    return {Domain::Status::present, "", walk_files(context, context.scope.paths, {})};
}

} // namespace tg::snapshot
