#include <fcntl.h>

#include "base/error.h"
#include "base/process.h"
#include "base/walk.h"
#include "snapshot/file_item.h"

namespace tg::snapshot {
namespace {

std::string ask(const Strings &words, Cancel *cancel) {
    Captured answer = capture({.arguments = words, .environment = {{"LC_ALL", "C"}}}, cancel);
    // rpm reports a database that it cannot open, and still exits 0.
    if (!answer.status.ok() || answer.errors.starts_with("error:"))
        fail(TG_ERROR_IO, "{} {}: {}", words[0], answer.status.describe(), printable(trim(answer.errors)));
    return std::move(answer.output);
}

void add_packages(Items &items, const Strings &query, Cancel *cancel) {
    const std::string answer = ask(query, cancel);
    for (const std::string_view line : split(answer, '\n')) {
        const size_t tab = line.find('\t');
        // dpkg remembers a purged package for a while.
        if (tab != std::string_view::npos && (!line.ends_with(" not-installed") || contains(line, " hold ")))
            items.push_back({std::string(line.substr(0, tab)), std::string(trim(line.substr(tab + 1)))});
    }
}

// Empty if there is no rpm. Querying a database that does not exist would create it.
const std::string &rpm_directory(Context &context) {
    std::optional<std::string> &known = context.memory.rpm_database;
    try {
        if (!known)
            known = trim(ask({"rpm", "--eval", "%{_dbpath}"}, context.cancel));
    } catch (const Error &error) {
        if (error.status() != TG_ERROR_NOT_FOUND)
            throw;
        known = "";
    }
    return *known;
}

// Tells whether a package database has changed, so that a guard need not query it for every test.
class DatabaseStamp {
public:
    // Returns whether the file exists.
    bool add(const std::string &path) {
        struct statx info {};
        const int code = stat_entry(AT_FDCWD, path.c_str(), info);
        const uint64_t stamp = code == 0 ? stamper_.stamp(info) : code;
        is_trusted_ &= stamp != 0 && !S_ISLNK(info.stx_mode);
        text_ += fmt::format("{} ", stamp);
        return !means_vanished(code);
    }
    std::string text() const { return is_trusted_ ? text_ : ""; }

private:
    Stamper stamper_;
    std::string text_;
    bool is_trusted_ = true;
};

} // namespace

Domain collect_packages(Context &context) {
    DatabaseStamp stamp;
    const std::string moved = environment_value("DPKG_ADMINDIR");
    const std::string dpkg = moved.empty() ? environment_value("DPKG_ROOT") + "/var/lib/dpkg" : moved;
    const bool has_dpkg = stamp.add(child_path(dpkg, "status"));
    stamp.add(child_path(dpkg, "updates"));
    bool has_rpm = false;
    if (const std::string &rpm = rpm_directory(context); !rpm.empty())
        for (const char *name : {"rpmdb.sqlite", "rpmdb.sqlite-wal", "Packages", "Packages.db"})
            has_rpm |= stamp.add(child_path(rpm, name));
    if (!has_dpkg && !has_rpm)
        return absent("there is no dpkg or rpm database");

    Context::Memory &memory = context.memory;
    if (stamp.text().empty() || stamp.text() != memory.package_stamp) {
        Items items;
        if (has_dpkg)
            add_packages(items,
                         {"dpkg-query", "--show", "--showformat=${binary:Package}\t${Version} ${Status}\n"},
                         context.cancel);
        if (has_rpm)
            add_packages(items,
                         {"rpm", "--query", "--all", "--nodigest", "--nosignature",
                          "--queryformat=%{NAME}\t%{EPOCHNUM}:%{VERSION}-%{RELEASE}.%{ARCH} installed\n"},
                         context.cancel);
        memory.packages = present(std::move(items)).items;
        memory.package_stamp = stamp.text();
    }
    return {Domain::Status::present, "", memory.packages};
}

} // namespace tg::snapshot
