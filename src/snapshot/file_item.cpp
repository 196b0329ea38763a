#include "snapshot/file_item.h"

#include <algorithm>
#include <array>
#include <climits>
#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <fmt/compile.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/sha256.h"

namespace tg::snapshot {
namespace {

constexpr size_t content_limit = size_t{1} << 20;

std::string_view type_name(mode_t mode) {
    switch (mode & S_IFMT) {
    case S_IFREG:
        return "file";
    case S_IFDIR:
        return "directory";
    case S_IFLNK:
        return "symlink";
    case S_IFIFO:
        return "fifo";
    case S_IFSOCK:
        return "socket";
    case S_IFBLK:
        return "block-device";
    default:
        return "character-device";
    }
}

std::string metadata(const struct statx &info) {
    std::array<char, 128> text;
    char *end = fmt::format_to(text.data(), FMT_COMPILE("{} mode={:04o} owner={}:{}"),
                               type_name(info.stx_mode), info.stx_mode & 07777, info.stx_uid, info.stx_gid);
    if (S_ISREG(info.stx_mode))
        end = fmt::format_to(end, FMT_COMPILE(" size={}"), info.stx_size);
    else if (S_ISBLK(info.stx_mode) || S_ISCHR(info.stx_mode))
        end = fmt::format_to(end, FMT_COMPILE(" device={}:{}"), info.stx_rdev_major, info.stx_rdev_minor);
    return {text.data(), end};
}

// An attribute's name is shown, and its value only compared.
void add_attributes(const Fd &file, Item &item) {
    const char *path = item.name.c_str();
    const auto list = [&](char *out, size_t size) {
        return file ? flistxattr(file.get(), out, size) : llistxattr(path, out, size);
    };
    if (list(nullptr, 0) <= 0)
        return;
    std::string buffer(XATTR_LIST_MAX, '\0');
    const ssize_t size = list(buffer.data(), buffer.size());
    if (size <= 0)
        return;
    const auto listed = split(std::string_view(buffer).substr(0, size - 1), '\0');
    Strings names(listed.begin(), listed.end());
    std::ranges::sort(names);
    Hasher values;
    for (const std::string &name : names) {
        const ssize_t length = file ? fgetxattr(file.get(), name.c_str(), buffer.data(), buffer.size())
                                    : lgetxattr(path, name.c_str(), buffer.data(), buffer.size());
        values.field(std::string_view(buffer).substr(0, std::max<ssize_t>(length, 0)));
    }
    item.value += " xattrs=" + join(names, ",");
    item.digest += "+" + values.digest().hex();
}

// Never blocks or follows, should the file have been swapped for a FIFO or a link since it was examined.
Fd open_quietly(int directory, const char *name) {
    constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    const int file = openat(directory, name, flags | O_NOATIME);
    return Fd(file < 0 && errno == EPERM ? openat(directory, name, flags) : file);
}

} // namespace

int stat_entry(int directory, const char *name, struct statx &info) {
    return statx(directory, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT, STATX_BASIC_STATS, &info) == 0
               ? 0
               : errno;
}

bool means_vanished(int code) {
    return code == ENOENT || code == ENOTDIR || code == ELOOP || code == ESTALE;
}

Item unreadable_item(std::string path, const struct statx *info, int code) {
    if (code == EMFILE || code == ENFILE || code == ENOMEM)
        fail_errno("read", printable(path), code);
    Item item{.name = std::move(path), .unreadable = true};
    // Its times are the only sign that what it holds has changed.
    if (info != nullptr)
        item.value = fmt::format("{} mtime={}.{:09} ctime={}.{:09} ", metadata(*info), info->stx_mtime.tv_sec,
                                 info->stx_mtime.tv_nsec, info->stx_ctime.tv_sec, info->stx_ctime.tv_nsec);
    item.value += fmt::format("unreadable ({})", strerrorname_np(code));
    return item;
}

Stamper::Stamper() {
    clock_gettime(CLOCK_REALTIME_COARSE, &start_);
}

uint64_t Stamper::stamp(const struct statx &info) const {
    // A time with no fraction may come from a filesystem whose tick is as long as two seconds.
    const int64_t changed = info.stx_ctime.tv_sec + (info.stx_ctime.tv_nsec == 0 ? 2 : 0);
    if (std::pair<int64_t, int64_t>(changed, info.stx_ctime.tv_nsec) >=
        std::pair<int64_t, int64_t>(start_.tv_sec, start_.tv_nsec))
        return 0;
    const std::array<uint64_t, 9> fields{info.stx_ino,
                                         info.stx_size,
                                         static_cast<uint64_t>(info.stx_mtime.tv_sec),
                                         info.stx_mtime.tv_nsec,
                                         static_cast<uint64_t>(info.stx_ctime.tv_sec),
                                         info.stx_ctime.tv_nsec,
                                         info.stx_mode,
                                         uint64_t{info.stx_uid} << 32 | info.stx_gid,
                                         uint64_t{info.stx_dev_major} << 32 | info.stx_dev_minor};
    // 53 bits, which every JSON tool keeps exact.
    return hash_bytes({reinterpret_cast<const char *>(fields.data()), sizeof fields}).low >> 11;
}

FileReader::FileReader(const Context &context)
    : context_(context), content_(context.scope.content, "files") {}

std::optional<Item> FileReader::read(int directory, const char *name, const std::string &path,
                                     const struct statx &info, const Item *earlier) const {
    const uint64_t stamp = stamper_.stamp(info);
    if (earlier != nullptr && stamp != 0 && earlier->stamp == stamp)
        return *earlier;

    Item item{.name = path, .value = metadata(info), .stamp = stamp};
    int code = 0;
    if (S_ISREG(info.stx_mode)) {
        code = read_content(directory, name, info, item);
    } else {
        if (S_ISLNK(info.stx_mode)) {
            std::array<char, PATH_MAX> target;
            const ssize_t size = readlinkat(directory, name, target.data(), target.size());
            if (size >= 0)
                item.value.append(" target=").append(target.data(), size);
            else
                code = errno;
        }
        add_attributes(Fd(), item);
    }
    if (code == 0)
        return item;
    if (means_vanished(code))
        return std::nullopt;
    return unreadable_item(path, &info, code);
}

int FileReader::read_content(int directory, const char *name, const struct statx &info, Item &item) const {
    const Fd file = open_quietly(directory, name);
    if (!file)
        return errno;
    if (info.stx_size <= content_limit && content_.matches(item.name))
        item.content.emplace();

    std::optional<Sha256> sha256;
    std::optional<Hasher> stream;
    if (context_.scope.sha256)
        sha256.emplace();
    std::array<char, size_t{64} << 10> buffer;
    for (uint64_t total = 0;;) {
        const ssize_t size = TEMP_FAILURE_RETRY(::read(file.get(), buffer.data(), buffer.size()));
        if (size < 0)
            return errno;
        const std::string_view chunk(buffer.data(), size);
        total += chunk.size();
        // Stopping at the known size saves a call, and a file that keeps growing cannot hold us.
        const bool is_last =
            size == 0 || total > info.stx_size || (total == info.stx_size && chunk.size() < buffer.size());
        if (item.content)
            *item.content += chunk;
        if (sha256)
            sha256->bytes(chunk);
        else if (stream || !is_last)
            (stream ? *stream : stream.emplace()).bytes(chunk);
        if (is_last) {
            item.digest = sha256 ? sha256->hex() : (stream ? stream->digest() : hash_bytes(chunk)).hex();
            break;
        }
        checkpoint(context_.cancel, chunk.size());
    }
    add_attributes(file, item);
    return 0;
}

} // namespace tg::snapshot
