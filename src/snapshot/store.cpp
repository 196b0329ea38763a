#include "snapshot/store.h"

#include <array>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/process.h"
#include "base/walk.h"
#include "snapshot/compare.h"
#include "snapshot/format.h"
#include "snapshot/report.h"

namespace tg::snapshot {
namespace {

constexpr std::string_view extension = ".json.gz";

struct Stored {
    std::string name;
    Path file;
};

std::string own_directory_name() {
    return fmt::format("sysdiff-{}", geteuid());
}

// Returns whether it exists.
bool check_store(const Path &directory) {
    // Anyone can guess the default name, and put a link or a directory of theirs there first.
    const bool is_default = directory.filename() == own_directory_name();
    struct stat info {};
    if ((is_default ? lstat : stat)(directory.c_str(), &info) != 0) {
        if (errno != ENOENT)
            fail_errno("keep snapshots in", directory.native());
        return false;
    }
    const char *fault = nullptr;
    if (!S_ISDIR(info.st_mode))
        fault = S_ISLNK(info.st_mode) ? "it is a symbolic link" : "it is not a directory";
    else if (info.st_uid != geteuid() && (is_default || info.st_uid != 0))
        fault = "another user owns it";
    else if (is_default && (info.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        fault = "other users can write to it";
    if (fault != nullptr)
        fail(TG_ERROR_IO, "refusing to keep snapshots in {}: {}; choose a directory with --dir",
             directory.native(), fault);
    return true;
}

// With no dash, as neither has the date, so that a file's name splits in one way.
std::string user_name() {
    passwd account{};
    passwd *found = nullptr;
    std::vector<char> storage(size_t{16} << 10);
    getpwuid_r(geteuid(), &account, storage.data(), storage.size(), &found);
    std::string name = found != nullptr ? found->pw_name : std::to_string(geteuid());
    for (char &c : name)
        c = c == '-' || c == '/' ? '_' : c;
    return name;
}

std::string date_now() {
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    tm parts{};
    std::array<char, 32> text{};
    strftime(text.data(), text.size(), "%Y%m%dT%H%M%S", gmtime_r(&time.tv_sec, &parts));
    return fmt::format("{}.{:06}Z", text.data(), time.tv_nsec / 1000);
}

std::vector<Stored> stored_in(const Path &directory) {
    std::vector<Stored> stored;
    if (!check_store(directory))
        return stored;
    const auto entries = list_directory(directory);
    if (!entries)
        fail_errno("list", directory.native());
    for (const DirectoryEntry &entry : *entries) {
        const std::string_view file = entry.name;
        const size_t date_end = file.find('-');
        const size_t user_end = file.find('-', date_end + 1);
        if (file.ends_with(extension) && user_end != std::string_view::npos &&
            file.substr(0, date_end).ends_with('Z'))
            stored.push_back(
                {std::string(file.substr(user_end + 1, file.size() - extension.size() - user_end - 1)),
                 directory / file});
    }
    return stored;
}

// Oldest first. A file's own name finds it too.
std::vector<Stored> named(const std::string &name, const Path &directory) {
    std::vector<Stored> stored = stored_in(directory);
    std::erase_if(stored, [&](const Stored &one) { return one.name != name && one.file.filename() != name; });
    return stored;
}

[[noreturn]] void fail_unknown(const std::string &name, const Path &directory) {
    fail(TG_ERROR_NOT_FOUND, "there is no snapshot named '{}' in {}; see 'truegreen snapshot list'",
         printable(name), directory.native());
}

Path locate(const std::string &name_or_file, const Workspace &workspace) {
    Path file = workspace.directory / name_or_file;
    if (contains(name_or_file, "/"))
        return file;
    const Path directory = store_directory(workspace.options);
    if (const std::vector<Stored> stored = named(name_or_file, directory); !stored.empty())
        return stored.back().file;
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored))
        fail_unknown(name_or_file, directory);
    return file;
}

} // namespace

Path store_directory(const Options &options) {
    const Path temporary = environment_value("TMPDIR");
    const Path directory =
        options.text("dir").empty()
            ? (temporary.is_absolute() ? temporary.lexically_normal() : "/tmp") / own_directory_name()
            : Path(options.text("dir"));
    return directory.has_filename() ? directory : directory.parent_path();
}

void prepare_store(const Path &directory) {
    if (check_store(directory))
        return;
    make_directories(directory, 0700);
    check_store(directory);
}

Strings store_patterns(const Path &directory) {
    const std::string glob = escape_glob(directory.native());
    return {child_path(glob, "*Z-*-*.json.gz*"), child_path(glob, "guards-*.log*")};
}

Findings save(const Snapshot &snapshot, const std::string &name, const Options &options) {
    if (name.empty() || name.size() > 128 || contains(name, "/") || printable(name) != name)
        fail(TG_ERROR_ARGUMENT,
             "'{}' cannot name a snapshot: use 1 to 128 bytes of printable text, with no '/'",
             printable(name));
    const Workspace workspace = open_workspace(options);
    const Path directory = store_directory(workspace.options);
    prepare_store(directory);
    const Path file = directory / fmt::format("{}-{}-{}{}", date_now(), user_name(), name, extension);
    replace_file(file, encode(snapshot), 0600);

    Comparison result;
    result.findings.add({"snapshot", TG_SEVERITY_NOTE, name, file});
    result.findings.fields.emplace_back("file", file);
    result.findings.counters.emplace_back("items", 0);
    for (const auto &[domain_name, domain] : snapshot.domains) {
        check_presence(result, snapshot.scope, domain_name, domain);
        result.findings.counters.back().second += std::ssize(domain.items);
    }
    conclude_with_report(result.findings, workspace.options, result.is_judged);
    return std::move(result.findings);
}

Snapshot load(const std::string &name_or_file, const Options &options) {
    const Path file = locate(name_or_file, open_workspace(options));
    std::error_code unknown;
    if (const uintmax_t size = std::filesystem::file_size(file, unknown); !unknown && size > size_limit)
        fail(TG_ERROR_LIMIT, "{} is larger than the limit of {} bytes", file.native(), size_limit);
    return decode(read_file(file, size_limit), file.native());
}

Findings list(const Options &options) {
    const Workspace workspace = open_workspace(options);
    Findings findings;
    std::string report;
    for (const Stored &stored : stored_in(store_directory(workspace.options))) {
        findings.add({"snapshot", TG_SEVERITY_NOTE, stored.name, stored.file});
        report += fmt::format("{}\t{}\n", printable(stored.name), printable(stored.file.native()));
    }
    conclude(findings, workspace.options);
    findings.fields.emplace_back("report", report);
    return findings;
}

void remove(const std::string &name, const Options &options) {
    const Path directory = store_directory(open_workspace(options).options);
    const std::vector<Stored> stored = named(name, directory);
    if (stored.empty())
        fail_unknown(name, directory);
    for (const Stored &one : stored)
        if (unlink(one.file.c_str()) != 0 && errno != ENOENT)
            fail_errno("delete", one.file.native());
}

} // namespace tg::snapshot
