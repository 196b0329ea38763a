#include "base/walk.h"

#include <algorithm>
#include <cerrno>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <sys/stat.h>

#include "base/text.h"

namespace tg {
namespace {

DirectoryEntry::Type type_of(DIR *directory, const dirent &entry) {
    int type = entry.d_type;
    if (type == DT_UNKNOWN) {
        struct stat info {};
        const bool known = fstatat(dirfd(directory), entry.d_name, &info, AT_SYMLINK_NOFOLLOW) == 0;
        type = known ? static_cast<int>(IFTODT(info.st_mode)) : DT_REG;
    }
    switch (type) {
    case DT_REG:
        return DirectoryEntry::Type::file;
    case DT_DIR:
        return DirectoryEntry::Type::directory;
    case DT_LNK:
        return DirectoryEntry::Type::link;
    default:
        return DirectoryEntry::Type::special;
    }
}

} // namespace

std::optional<std::vector<DirectoryEntry>> list_directory(const std::string &directory) {
    std::vector<DirectoryEntry> entries;
    const std::unique_ptr<DIR, int (*)(DIR *)> stream(opendir(directory.c_str()), closedir);
    while (stream) {
        errno = 0;
        const dirent *entry = readdir(stream.get());
        if (entry == nullptr)
            break;
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..")
            entries.push_back({std::string(name), type_of(stream.get(), *entry)});
    }
    if (errno != 0 && errno != ENOENT && errno != ENOTDIR)
        return std::nullopt;
    std::ranges::sort(entries, {}, &DirectoryEntry::name);
    return entries;
}

std::vector<DirectoryEntry> entries_of(const std::string &directory) {
    return list_directory(directory).value_or(std::vector<DirectoryEntry>());
}

void walk_tree(const std::string &directory, const Visitor &visit) {
    const auto entries = list_directory(directory);
    if (!entries) {
        visit(directory, {std::string(file_name(directory)), DirectoryEntry::Type::unreadable_directory});
        return;
    }
    for (const DirectoryEntry &entry : *entries) {
        const std::string path = child_path(directory, entry.name);
        if (visit(path, entry) && entry.type == DirectoryEntry::Type::directory)
            walk_tree(path, visit);
    }
}

std::string child_path(std::string_view directory, std::string_view name) {
    std::string path;
    path.reserve(directory.size() + 1 + name.size());
    path += directory;
    if (!directory.ends_with('/'))
        path += '/';
    path += name;
    return path;
}

std::string_view file_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::optional<std::string_view> path_within(std::string_view directory, std::string_view path) {
    if (consume(path, directory) && (path.empty() || directory.ends_with('/') || consume(path, "/")))
        return path;
    return std::nullopt;
}

} // namespace tg
