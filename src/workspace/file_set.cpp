#include "workspace/file_set.h"

#include <algorithm>
#include <array>
#include <climits>
#include <fcntl.h>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

#include "base/error.h"
#include "base/parallel.h"
#include "base/walk.h"

namespace tg {
namespace {

using Kind = FileState::Kind;

constexpr size_t piece_size = size_t{64} << 10;
constexpr size_t files_per_batch = 128;
constexpr int64_t second = 1'000'000'000;

// Wraps around for dates that do not fit, which only need to compare as equal or not.
int64_t nanoseconds(const timespec &time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * second + time.tv_nsec);
}

// Two writes within one tick get the same timestamp. A tick is a few milliseconds, or up to two seconds on
// a file system that keeps no fractions.
bool is_settled(const struct stat &info, int64_t scan_time) {
    const int64_t tick = info.st_ctim.tv_nsec == 0 ? 2 * second : second / 10;
    return nanoseconds(info.st_ctim) < scan_time - tick;
}

// What nobody in our place may read is known by its stamp. After any other failure it equals nothing.
void mark_failed(FileState &file, int cause) {
    const FileState::Stamp &stamp = file.stamp;
    file.kind = cause == ENOENT || cause == ENOTDIR ? Kind::absent : Kind::unreadable;
    file.content = cause == EACCES ? hash_bytes(fmt::format("{} {} {} {} {}", file.path, stamp.inode,
                                                            stamp.size, stamp.modified, stamp.changed))
                                   : random_digest();
}

void read_stamp(FileState &file, const FileSource &source, int64_t scan_time) {
    struct stat info {};
    if (lstat(file.path.c_str(), &info) != 0)
        return mark_failed(file, errno);
    if (struct stat target{}; S_ISLNK(info.st_mode) && source.follows_links &&
                              stat(file.path.c_str(), &target) == 0 && S_ISREG(target.st_mode))
        info = target;
    if (source.exclusions != nullptr && source.exclusions->is_our_output(info.st_dev, info.st_ino))
        return;

    file.stamp = {info.st_dev, info.st_ino, static_cast<uint64_t>(info.st_size), nanoseconds(info.st_mtim),
                  nanoseconds(info.st_ctim)};
    file.settled = is_settled(info, scan_time);
    if (S_ISREG(info.st_mode))
        file.kind = (info.st_mode & S_IXUSR) != 0 ? Kind::executable : Kind::file;
    else if (S_ISDIR(info.st_mode)) // one that can be entered but not listed may hide any change
        mark_failed(file, access(file.path.c_str(), X_OK) != 0 ? errno : EIO);
    else
        file.kind = S_ISLNK(info.st_mode) ? Kind::link : Kind::special;
}

void read_link(FileState &file) {
    std::array<char, PATH_MAX> target{};
    const ssize_t size = readlink(file.path.c_str(), target.data(), target.size());
    if (size < 0)
        return mark_failed(file, errno);
    file.content = hash_bytes({target.data(), static_cast<size_t>(size)});
}

void read_regular(FileState &file, const FileSource &source) {
    // It may have become a FIFO since we looked.
    const Fd opened(open(file.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!opened)
        return mark_failed(file, errno);
    try {
        file.content = source.hash({opened.get(), file.path, file.stamp.size});
    } catch (const Error &) {
        mark_failed(file, EIO);
    }
}

const FileState *find(const std::vector<FileState> &files, const std::string &path) {
    const auto found = std::ranges::lower_bound(files, path, {}, &FileState::path);
    return found != files.end() && found->path == path ? &*found : nullptr;
}

void read_content(FileState &file, const FileSource &source, const FileState *known) {
    if (known != nullptr && known->settled && known->stamp == file.stamp && known->kind == file.kind)
        file.content = known->content;
    else if (file.kind == Kind::link)
        read_link(file);
    else if (file.kind == Kind::file || file.kind == Kind::executable)
        read_regular(file, source);
}

void add_differences(const std::vector<FileState> &before, const std::vector<FileState> &after,
                     std::set<std::string> &paths) {
    auto old = before.begin();
    for (const FileState &file : after) {
        for (; old != before.end() && old->path < file.path; ++old)
            paths.insert(old->path);
        const bool existed = old != before.end() && old->path == file.path;
        if (!existed || old->stamp != file.stamp || old->kind != file.kind || old->content != file.content)
            paths.insert(file.path);
        if (existed)
            ++old;
    }
    for (; old != before.end(); ++old)
        paths.insert(old->path);
}

} // namespace

void OpenFile::read(uint64_t offset, uint64_t count, const ByteSink &sink) const {
    count = std::min(count, size - std::min(offset, size));
    const auto buffer = std::make_unique_for_overwrite<char[]>(std::min<uint64_t>(count, piece_size));
    while (count > 0) {
        const ssize_t got = TEMP_FAILURE_RETRY(
            pread(fd, buffer.get(), std::min<uint64_t>(count, piece_size), static_cast<off_t>(offset)));
        if (got < 0)
            fail_errno("read", path);
        if (got == 0)
            return;
        sink({buffer.get(), static_cast<size_t>(got)});
        offset += got;
        count -= got;
    }
}

std::string OpenFile::read(uint64_t offset, uint64_t count) const {
    std::string bytes;
    read(offset, count, [&](std::string_view piece) { bytes += piece; });
    return bytes;
}

Digest hash_content(const OpenFile &file) {
    Hasher hasher;
    file.read(0, file.size, [&](std::string_view piece) { hasher.bytes(piece); });
    return hasher.digest();
}

std::string read_if_regular(const Path &path) {
    try {
        std::error_code ignored;
        return std::filesystem::is_regular_file(path, ignored) ? read_file(path) : std::string();
    } catch (const Error &) {
        return {};
    }
}

std::string_view kind_name(FileState::Kind kind) {
    constexpr std::array names{"absent", "file", "executable", "link", "special", "unreadable"};
    return names.at(static_cast<size_t>(kind));
}

FileSet::FileSet(FileSource source, const FirstScan &first)
    : source_(std::move(source)), files_(scan(first)), digest_(digest_of(files_)), latest_digest_(digest_) {}

void FileSet::recheck() {
    std::vector<FileState> found = scan({.known = this});
    add_differences(latest(), found, changed_);
    if (changed_.empty() && !latest_) {
        files_ = std::move(found);
        return;
    }
    latest_digest_ = digest_of(found);
    latest_ = std::move(found);
}

void FileSet::apply_exclusions() {
    if (source_.exclusions == nullptr)
        return;
    const auto is_covered = [&](const FileState &file) { return source_.exclusions->covers(file.path); };
    if (std::erase_if(files_, is_covered) != 0)
        latest_digest_ = digest_ = digest_of(files_);
    if (latest_) {
        std::erase_if(*latest_, is_covered);
        latest_digest_ = digest_of(*latest_);
    }
    std::erase_if(changed_, [&](const std::string &path) { return source_.exclusions->covers(path); });
}

bool FileSet::reaches(const std::string &path) const {
    const std::string prefix = child_path(path, "");
    const auto found = std::ranges::lower_bound(files_, prefix, {}, &FileState::path);
    return (found != files_.end() && found->path.starts_with(prefix)) || find(files_, path) != nullptr;
}

std::vector<FileState> FileSet::scan(const FirstScan &how) const {
    Strings paths = source_.list ? source_.list() : Strings();
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());

    timespec clock{};
    clock_gettime(CLOCK_REALTIME, &clock);
    std::vector<FileState> files(paths.size());
    parallel_for(files.size(), files_per_batch, [&](size_t i) {
        files[i].path = std::move(paths[i]);
        if (source_.exclusions == nullptr || !source_.exclusions->covers(files[i].path))
            read_stamp(files[i], source_, nanoseconds(clock));
    });

    uint64_t allowance = how.size_limit;
    for (const FileState &file : files) {
        if (file.stamp.size > allowance)
            fail(TG_ERROR_LIMIT,
                 "{} is not a repository and holds more than {} GiB: run in the project's own directory, or "
                 "list what is not code in a .gitignore",
                 source_.base, how.size_limit >> 30);
        allowance -= file.stamp.size;
    }

    parallel_for(files.size(), files_per_batch, [&](size_t i) {
        checkpoint(how.cancel);
        read_content(files[i], source_,
                     how.known != nullptr ? find(how.known->latest(), files[i].path) : nullptr);
    });
    std::erase_if(files, [](const FileState &file) { return file.kind == Kind::absent; });
    return files;
}

Digest FileSet::digest_of(const std::vector<FileState> &files) const {
    std::vector<std::tuple<std::string_view, Kind, Digest>> entries;
    entries.reserve(files.size());
    for (const FileState &file : files)
        entries.emplace_back(path_within(source_.base, file.path).value_or(file_name(file.path)), file.kind,
                             file.content);
    if (!std::ranges::is_sorted(entries))
        std::ranges::sort(entries);

    Hasher hasher;
    for (const auto &[name, kind, content] : entries)
        hasher.field(name).field(kind_name(kind)).field(content);
    return hasher.digest();
}

} // namespace tg
