#include "snapshot/file_watch.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/error.h"
#include "base/walk.h"

namespace tg::snapshot {
namespace {

// A store through mmap raises no event of its own, but closing the file does.
constexpr uint32_t wanted_events =
    IN_ATTRIB | IN_MODIFY | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;

template <typename List>
auto items_beneath(List &items, const std::string &path) {
    const auto first = std::ranges::lower_bound(items, path, name_less, &Item::name);
    const auto is_within = [&](const Item &item) { return path_within(path, item.name).has_value(); };
    return std::span(first, std::partition_point(first, items.end(), is_within));
}

// Those of the sorted `paths` that the walk would reach, less any beneath another.
Strings starting_points(const Strings &paths, const Items &items, const Scope &scope) {
    const Filter filter(scope, "files");
    Strings points;
    for (const std::string &path : paths) {
        if (!points.empty() && path_within(points.back(), path))
            continue;
        // A watch follows a directory that is moved away, and goes on reporting under the old name.
        const Item *parent = find_item(items, Path(path).parent_path().native());
        const bool is_listed =
            parent != nullptr && !parent->unreadable && parent->value.starts_with("directory");
        if (std::ranges::binary_search(scope.paths, path) || (is_listed && !filter.prunes(path)))
            points.push_back(path);
    }
    return points;
}

void replace_beneath(Items &items, const Strings &paths, Items fresh, Changes &changes) {
    std::vector<std::pair<std::span<Item>, std::span<Item>>> swaps;
    for (const std::string &path : paths) {
        swaps.emplace_back(items_beneath(items, path), items_beneath(fresh, path));
        add_changes(changes, "files", swaps.back().first, swaps.back().second);
    }
    if (std::ranges::all_of(swaps,
                            [](const auto &swap) { return swap.first.size() == swap.second.size(); })) {
        for (const auto &[old, updated] : swaps)
            std::ranges::move(updated, old.begin());
        return;
    }
    Items merged;
    merged.reserve(items.size() + fresh.size());
    Item *next = items.data();
    for (const auto &[old, updated] : swaps) {
        std::move(next, old.data(), std::back_inserter(merged));
        std::ranges::move(updated, std::back_inserter(merged));
        next = old.data() + old.size();
    }
    std::move(next, items.data() + items.size(), std::back_inserter(merged));
    items = std::move(merged);
}

} // namespace

FileWatch::FileWatch(const Context &context)
    : context_(context), events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

Items FileWatch::start() {
    surroundings_ = surroundings();
    Items items = walk(context_.scope.paths, {});
    must_walk_ = false;
    return items;
}

void FileWatch::refresh(Items &items, Changes &changes) {
    // Stays set if an error loses the events that were read.
    bool is_complete = !std::exchange(must_walk_, true) && events_;
    Strings paths;
    is_complete &= read_events(paths);
    const std::string now = surroundings();
    is_complete &= std::exchange(surroundings_, now) == now;

    std::ranges::sort(paths, name_less);
    // A file that raised an event is read again, whatever its stat data says.
    for (const std::string &path : paths)
        if (const std::span<Item> found = items_beneath(items, path); !found.empty())
            found.front().stamp = 0;

    if (is_complete && !paths.empty()) {
        paths = starting_points(paths, items, context_.scope);
        const size_t links = linked_files_;
        Items fresh = walk(paths, items);
        // A new hard link may have been written through, and we do not know the file's other names.
        is_complete = links == linked_files_;
        if (is_complete)
            replace_beneath(items, paths, std::move(fresh), changes);
    }
    if (!is_complete) {
        ++walks_;
        Items fresh = walk(context_.scope.paths, items);
        add_changes(changes, "files", items, fresh);
        items = std::move(fresh);
    }
    must_walk_ = false;
}

void FileWatch::distrust(Items &items) {
    must_walk_ = true;
    for (Item &item : items)
        item.stamp = 0;
}

Items FileWatch::walk(const Strings &paths, std::span<const Item> earlier) {
    Walk how{earlier};
    if (events_)
        how.watch = [this](const std::string &path, bool is_directory) { watch(path, is_directory); };
    Items items = walk_files(context_, paths, how);
    // The watches go back to the user, whose tests may need some.
    if (is_out_of_watches_) {
        events_.close();
        watched_.clear();
    }
    return items;
}

void FileWatch::watch(const std::string &path, bool is_directory) {
    const int watch = inotify_add_watch(events_.get(), path.c_str(), wanted_events | IN_DONT_FOLLOW);
    const int code = errno;
    const std::lock_guard lock(mutex_);
    if (watch >= 0) {
        if (watched_[watch].insert(path).second && !is_directory)
            ++linked_files_;
    } else if (code != EACCES && code != ENAMETOOLONG && !means_vanished(code)) {
        is_out_of_watches_ = true;
    }
}

std::string FileWatch::surroundings() const {
    std::string text = read_file_if_present("/proc/self/mountinfo").value_or("");
    for (const std::string &path : context_.scope.paths) {
        struct statx info {};
        const int code = stat_entry(AT_FDCWD, path.c_str(), info);
        text += fmt::format(" {}:{}:{}", code, info.stx_dev_minor, info.stx_ino);
    }
    return text;
}

bool FileWatch::read_events(Strings &paths) {
    bool is_complete = true;
    std::array<char, size_t{16} << 10> buffer;
    // Bounded, as a busy writer may fill the queue as fast as we empty it.
    for (int reads = 0; events_ && reads < 1024; ++reads) {
        const ssize_t size = TEMP_FAILURE_RETRY(read(events_.get(), buffer.data(), buffer.size()));
        if (size <= 0)
            return is_complete && errno == EAGAIN;
        inotify_event event{};
        for (size_t at = 0; at < static_cast<size_t>(size); at += sizeof event + event.len) {
            std::memcpy(&event, buffer.data() + at, sizeof event);
            is_complete &= (event.mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) == 0;
            const auto found = watched_.find(event.wd);
            if (found == watched_.end())
                continue;
            for (const std::string &path : found->second)
                paths.push_back(event.len == 0 ? path : child_path(path, buffer.data() + at + sizeof event));
            if ((event.mask & IN_IGNORED) != 0)
                watched_.erase(found);
        }
    }
    return false;
}

} // namespace tg::snapshot
