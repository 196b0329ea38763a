#pragma once

#include <map>
#include <tuple>

#include "base/files.h"
#include "base/text.h"
#include "results/reader.h"

namespace tg {

// Tells the report files that a command writes from those that were there before it.
class FreshFiles {
public:
    explicit FreshFiles(Strings globs);

    std::vector<Path> matching(const std::string &glob) const;
    std::vector<Path> all() const;

private:
    using Stamp = std::tuple<ino_t, off_t, int64_t, int64_t>;
    static Stamp stamp_of(const Path &file);

    Strings globs_;
    std::map<Path, Stamp> before_;
};

// Puts files back as they are now, so that a rerun leaves the original's reports in place.
class PreservedFiles {
public:
    PreservedFiles(const std::vector<Path> &files, const Path &scratch);
    PreservedFiles(const PreservedFiles &) = delete;
    PreservedFiles &operator=(const PreservedFiles &) = delete;
    ~PreservedFiles();

private:
    std::vector<std::pair<Path, Path>> copies_;
};

// Reads a runner's reports. If there are none, or they are unreadable, the result says that it is incomplete.
Report read_written_reports(const std::vector<Path> &files, const ReadSettings &settings);

} // namespace tg
