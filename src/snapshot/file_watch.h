// Keeps the domain "files" up to date from inotify's events, and walks when they cannot be trusted.
#pragma once

#include <mutex>
#include <unordered_map>

#include "snapshot/files.h"

namespace tg::snapshot {

class FileWatch {
public:
    explicit FileWatch(const Context &context);

    // The first walk.
    Items start();
    // Brings `items` up to date, and adds what changed.
    void refresh(Items &items, Changes &changes);
    // Makes the next refresh read every file again.
    void distrust(Items &items);
    // How many checks had to walk the whole tree.
    int64_t walks() const { return walks_; }

private:
    void watch(const std::string &path, bool is_directory);
    Items walk(const Strings &paths, std::span<const Item> earlier);
    // What no event reports: the mounts, and which file each of the scope's paths leads to.
    std::string surroundings() const;
    // Returns false if events were lost.
    bool read_events(Strings &paths);

    const Context &context_;
    Fd events_;
    std::mutex mutex_;
    std::unordered_map<int, std::set<std::string>> watched_;
    std::string surroundings_;
    bool is_out_of_watches_ = false;
    bool must_walk_ = false;
    size_t linked_files_ = 0;
    int64_t walks_ = 0;
};

} // namespace tg::snapshot
