#include <algorithm>
#include <array>
#include <fcntl.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/sha256.h"
#include "base/walk.h"
#include "snapshot/file_item.h"

namespace tg::snapshot {
namespace {

constexpr std::string_view root = "/proc/sys";

// Reading these mounts a filesystem, logs a warning or flushes counters. The two times have twins in ms.
bool has_side_effect(std::string_view name) {
    return name == "binfmt_misc" || name == "base_reachable_time" || name == "retrans_time" ||
           name == "stat_refresh";
}

bool is_secret(std::string_view key) {
    return key.ends_with("_key") || key.ends_with("secret");
}

// As sysctl(8) spells it: a dot within a name, as in eth0.100, becomes a slash.
std::string key_of(std::string_view path) {
    std::string key(path.substr(root.size() + 1));
    for (char &c : key)
        c = c == '/' ? '.' : c == '.' ? '/' : c;
    return key;
}

// Nullopt for a key that has gone, or that is a switch with no value.
std::optional<Item> read_key(const std::string &path, std::string key) {
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        const int code = errno;
        struct statx info {};
        if (stat_entry(AT_FDCWD, path.c_str(), info) != 0 || (info.stx_mode & 0444) == 0)
            return std::nullopt;
        return unreadable_item(std::move(key), nullptr, code);
    }
    // The kernel clears a buffer of the size that we ask for, so ask for little.
    std::array<char, 1024> buffer;
    const ssize_t size = read(file.get(), buffer.data(), buffer.size());
    if (const int code = errno; size < 0 && code != EIO)
        return means_vanished(code) ? std::nullopt
                                    : std::optional(unreadable_item(std::move(key), nullptr, code));
    if (size < 0)
        return Item{std::move(key), "(not set)"};
    std::string value(
        trim(static_cast<size_t>(size) < buffer.size() ? std::string(buffer.data(), size) : read_file(path)));
    if (is_secret(key))
        return Item{std::move(key), "(secret)", Sha256().bytes(value).hex()};
    std::ranges::replace(value, '\t', ' ');
    return Item{std::move(key), std::move(value)};
}

} // namespace

Domain collect_sysctl(Context &) {
    Strings paths;
    walk_tree(std::string(root), [&](const std::string &path, const DirectoryEntry &entry) {
        if (has_side_effect(entry.name))
            return false;
        if (entry.type == DirectoryEntry::Type::file)
            paths.push_back(path);
        return true;
    });
    if (paths.empty())
        return absent("there is no /proc/sys");

    Items items(paths.size());
    parallel_for(paths.size(), 128, [&](size_t index) {
        if (std::optional<Item> item = read_key(paths[index], key_of(paths[index])))
            items[index] = std::move(*item);
    });
    std::erase_if(items, [](const Item &item) { return item.name.empty(); });
    return present(std::move(items));
}

} // namespace tg::snapshot
