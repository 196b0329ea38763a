#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/hash.h"
#include "workspace/exclusions.h"

namespace tg {

// A regular file, open for hashing.
struct OpenFile {
    int fd;
    std::string_view path;
    uint64_t size;

    // Passes on these bytes, or as many as there are.
    void read(uint64_t offset, uint64_t count, const ByteSink &sink) const;
    std::string read(uint64_t offset, uint64_t count) const;
};

Digest hash_content(const OpenFile &file);

// For files that only say where else to look. Empty unless `path` is a regular file that can be read.
std::string read_if_regular(const Path &path);

// Where a set's files come from, and how they are read.
struct FileSource {
    std::string base;              // names are relative to this; outside it, only the file's own name counts
    std::function<Strings()> list; // absolute paths; a directory stands for one that could not be read
    const Exclusions *exclusions = nullptr;
    bool follows_links = true;
    Digest (*hash)(const OpenFile &) = hash_content;
};

struct FileState {
    enum class Kind : char { absent, file, executable, link, special, unreadable };

    // What an edit changes, even one that is undone.
    struct Stamp {
        uint64_t device = 0;
        uint64_t inode = 0;
        uint64_t size = 0;
        int64_t modified = 0;
        int64_t changed = 0;
        bool operator==(const Stamp &) const = default;
    };

    std::string path;
    Kind kind = Kind::absent;
    Stamp stamp{};
    Digest content{};
    bool settled = false; // old enough, when it was read, that any later edit changes the stamp
};

std::string_view kind_name(FileState::Kind kind);

// Some files as they were at first, and what has happened to them since.
class FileSet {
public:
    struct FirstScan {
        Cancel *cancel = nullptr;
        const FileSet *known = nullptr; // files that need not be read again
        uint64_t size_limit = std::numeric_limits<uint64_t>::max();
    };

    FileSet() = default;
    FileSet(FileSource source, const FirstScan &first);

    void recheck();
    // Forgets the files that the exclusions have come to cover.
    void apply_exclusions();

    // Sorted by path.
    const std::vector<FileState> &files() const { return files_; }
    // Whether `path` is one of the files, or a directory that holds any.
    bool reaches(const std::string &path) const;
    Digest digest() const { return digest_; }
    Digest latest_digest() const { return latest_digest_; }
    // The paths that any recheck found changed, added or removed.
    const std::set<std::string> &changed() const { return changed_; }

private:
    std::vector<FileState> scan(const FirstScan &how) const;
    const std::vector<FileState> &latest() const { return latest_ ? *latest_ : files_; }
    Digest digest_of(const std::vector<FileState> &files) const;

    FileSource source_;
    std::vector<FileState> files_;
    std::optional<std::vector<FileState>> latest_;
    std::set<std::string> changed_;
    Digest digest_;
    Digest latest_digest_;
};

} // namespace tg
