#include "runner/report_files.h"

#include <set>
#include <sys/stat.h>

#include "base/error.h"
#include "workspace/glob.h"

namespace tg {

FreshFiles::FreshFiles(Strings globs) : globs_(std::move(globs)) {
    for (const std::string &glob : globs_)
        for (const Path &file : expand_glob(glob))
            before_[file] = stamp_of(file);
}

FreshFiles::Stamp FreshFiles::stamp_of(const Path &file) {
    struct stat info {};
    stat(file.c_str(), &info);
    // Not the change time: chmod or chown leaves a stale report as stale as it was.
    return {info.st_ino, info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
}

std::vector<Path> FreshFiles::matching(const std::string &glob) const {
    std::vector<Path> files = expand_glob(glob);
    std::erase_if(files, [&](const Path &file) {
        const auto found = before_.find(file);
        return found != before_.end() && found->second == stamp_of(file);
    });
    return files;
}

std::vector<Path> FreshFiles::all() const {
    std::set<Path> files;
    for (const std::string &glob : globs_)
        for (Path &file : matching(glob))
            files.insert(std::move(file));
    return {files.begin(), files.end()};
}

PreservedFiles::PreservedFiles(const std::vector<Path> &files, const Path &scratch) {
    make_directories(scratch);
    for (const Path &file : files) {
        const Path copy = scratch / std::to_string(copies_.size());
        if (std::error_code missing; std::filesystem::copy_file(file, copy, missing))
            copies_.emplace_back(file, copy);
    }
}

PreservedFiles::~PreservedFiles() {
    for (const auto &[file, copy] : copies_) {
        std::error_code ignored;
        std::filesystem::copy_file(copy, file, std::filesystem::copy_options::overwrite_existing, ignored);
    }
}

Report read_written_reports(const std::vector<Path> &files, const ReadSettings &settings) {
    Report report;
    try {
        if (!files.empty())
            return read_reports(files, settings);
        report.problems.push_back({Problem::Kind::incomplete, "", "the command wrote no report"});
    } catch (const Error &error) {
        report.problems.push_back({Problem::Kind::incomplete, "", error.what()});
    }
    return report;
}

} // namespace tg
