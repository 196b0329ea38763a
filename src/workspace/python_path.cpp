#include "workspace/python_path.h"

#include <algorithm>
#include <charconv>
#include <sys/stat.h>
#include <tuple>
#include <unordered_map>

#include "base/error.h"
#include "base/walk.h"
#include "workspace/leftovers.h"

namespace tg {
namespace {

using Type = DirectoryEntry::Type;

constexpr size_t entry_limit = 2'000'000;

struct RecordRow {
    std::string path;
    std::string_view hash;
    std::string_view size;
};

// RECORD is CSV, in which only the path can need quotes.
std::vector<RecordRow> record_rows(std::string_view text) {
    std::vector<RecordRow> rows;
    for (std::string_view line : split(text, '\n')) {
        line = trim(line);
        const size_t last = line.rfind(',');
        const size_t first = line.substr(0, last).rfind(',');
        if (first == std::string_view::npos)
            continue;
        std::string path(line.substr(0, first));
        std::erase(path, '"');
        rows.push_back({std::move(path), line.substr(first + 1, last - first - 1), line.substr(last + 1)});
    }
    return rows;
}

bool is_editable_finder(std::string_view name) {
    return name.starts_with("__editable__") && name.ends_with("_finder.py");
}

// Launchers, bytecode and the installer's notes say where and how it was installed, not what.
bool describes_installation(std::string_view path) {
    const std::string_view name = file_name(path);
    return path.starts_with("../") || path.starts_with('/') || name.ends_with(".pyc") ||
           is_editable_finder(name) ||
           (contains(path, ".dist-info/") && name != "METADATA" && name != "entry_points.txt");
}

// A row with no hash cannot stand for its file, and a .pth file holds paths.
bool stands_for_file(const RecordRow &row) {
    return !row.hash.empty() && !row.path.ends_with(".pth") && !describes_installation(row.path);
}

Digest hash_python_file(const OpenFile &file) {
    const bool is_record = file.path.ends_with(".dist-info/RECORD");
    if (!is_record && !file.path.ends_with(".pth"))
        return hash_content(file);
    const std::string text = file.read(0, file.size);
    Strings lines;
    if (is_record) {
        for (const RecordRow &row : record_rows(text))
            if (stands_for_file(row))
                lines.push_back(fmt::format("{},{}", row.path, row.hash));
        std::ranges::sort(lines);
    } else {
        // Its other lines are directories, which are on the path already.
        for (const std::string_view line : split(text, '\n'))
            if (line.starts_with("import"))
                lines.emplace_back(line);
    }
    return hash_bytes(join(lines, "\n"));
}

bool is_module(std::string_view name) {
    return name.ends_with(".py") || name.ends_with(".so") || name.ends_with(".pth");
}

bool is_metadata(std::string_view name) {
    return name.ends_with(".dist-info") || name.ends_with(".egg-info");
}

class ImportLister {
public:
    ImportLister(std::string directory, std::string root)
        : directory_(std::move(directory)), root_(std::move(root)) {}

    Strings list() {
        if (std::error_code ignored; std::filesystem::is_regular_file(directory_, ignored))
            return {directory_}; // an archive, or one editable module
        for (const DirectoryEntry &entry : entries_of(directory_))
            if (entry.name.ends_with(".dist-info"))
                add_record(child_path(directory_, entry.name) + "/RECORD");
        add_directory(directory_, false);
        return std::move(paths_);
    }

private:
    struct Installed {
        off_t size;
        timespec time;
    };

    void add_record(const std::string &path) {
        struct stat info {};
        if (stat(path.c_str(), &info) != 0)
            return;
        paths_.push_back(path);
        const std::string text = read_if_regular(path);
        for (const RecordRow &row : record_rows(text)) {
            off_t size = -1;
            std::from_chars(row.size.data(), row.size.data() + row.size.size(), size);
            if (stands_for_file(row))
                installed_.emplace(row.path, Installed{size, info.st_mtim});
        }
    }

    // Installers write RECORD last, so a newer file has been edited in place.
    static bool is_as_installed(const std::string &path, const Installed &installed) {
        struct stat info {};
        return stat(path.c_str(), &info) == 0 && (installed.size < 0 || info.st_size == installed.size) &&
               std::tie(info.st_mtim.tv_sec, info.st_mtim.tv_nsec) <=
                   std::tie(installed.time.tv_sec, installed.time.tv_nsec);
    }

    void add_file(const std::string &path, bool is_importable) {
        const std::string relative(path_within(directory_, path).value_or(path));
        const auto found = installed_.find(relative);
        if (found != installed_.end() ? !is_as_installed(path, found->second)
                                      : is_importable && !describes_installation(relative))
            paths_.push_back(path);
    }

    // Within a regular package, data files count as well as modules.
    void add_directory(const std::string &directory, bool in_package) {
        const auto entries = list_directory(directory);
        if (!entries)
            return paths_.push_back(directory);
        if (directory != directory_ && (directory == root_ || is_leftover_directory(*entries)))
            return;
        if ((entries_seen_ += entries->size()) > entry_limit)
            fail(TG_ERROR_LIMIT, "{} is on Python's path and holds more than {} files", directory_,
                 entry_limit);
        in_package |=
            is_metadata(directory) || std::ranges::count(*entries, "__init__.py", &DirectoryEntry::name) != 0;
        for (const DirectoryEntry &entry : *entries) {
            const std::string path = child_path(directory, entry.name);
            if (entry.name.starts_with('.') || entry.type == Type::special || is_leftover_path(path))
                continue;
            if (entry.type != Type::directory && !is_linked_package(path, entry))
                add_file(path, in_package || is_module(entry.name));
            else if (in_package || is_metadata(entry.name) ||
                     entry.name.find_first_of("-. ") == std::string::npos)
                add_directory(path, in_package);
        }
    }

    bool is_linked_package(const std::string &path, const DirectoryEntry &entry) {
        if (entry.type != Type::link)
            return false;
        std::error_code missing;
        const Path marker = std::filesystem::canonical(path + "/__init__.py", missing);
        return !missing && linked_packages_.insert(marker).second;
    }

    std::string directory_;
    std::string root_;
    std::unordered_map<std::string, Installed> installed_;
    std::set<std::string> linked_packages_;
    size_t entries_seen_ = 0;
    Strings paths_;
};

// setuptools serves some editable installs through an import hook, and they never reach `sys.path`.
void add_editable_targets(const std::string &finder, std::vector<Path> &directories) {
    const std::string source = read_if_regular(finder);
    for (const std::string_view line : split(source, '\n'))
        if (line.starts_with("MAPPING"))
            for (const std::string_view word : split(line, '\''))
                if (word.starts_with('/'))
                    directories.insert(directories.end(), {word, std::string(word) + ".py"});
}

} // namespace

std::vector<FileSource> python_files(std::vector<Path> directories, const Path &root, const FileSet &tree,
                                     const Exclusions &exclusions) {
    std::vector<FileSource> sources;
    std::set<std::string> seen;
    for (size_t i = 0; i < directories.size(); ++i) {
        std::error_code missing;
        const std::string directory = std::filesystem::canonical(directories[i], missing);
        if (missing || !seen.insert(directory).second)
            continue;
        for (const DirectoryEntry &entry : entries_of(directory))
            if (is_editable_finder(entry.name))
                add_editable_targets(child_path(directory, entry.name), directories);
        if (directory == root || (path_within(root.native(), directory) && tree.reaches(directory)))
            continue;
        sources.push_back({.base = directory,
                           .list = [=] { return ImportLister(directory, root).list(); },
                           .exclusions = &exclusions,
                           .hash = hash_python_file});
    }
    return sources;
}

} // namespace tg
