#include "workspace/go_files.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/walk.h"

namespace tg {
namespace {

using Type = DirectoryEntry::Type;

// C, C++, Objective-C, assembly and their headers.
bool can_include(std::string_view name) {
    constexpr std::array endings{".c",   ".cc",  ".cpp", ".cxx", ".h", ".hh",
                                 ".hpp", ".hxx", ".m",   ".s",   ".S", ".sx"};
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

// The files that Go would consider for this unit, before build constraints.
Strings candidate_files(const std::string &directory, const Strings &embed_patterns, bool for_tests) {
    Strings paths;
    walk_tree(directory, [&](const std::string &path, const DirectoryEntry &entry) {
        const std::string &name = entry.name;
        const bool is_source = name.ends_with(".go") || name.ends_with(".syso") || can_include(name);
        if (is_source && entry.type != Type::directory && !name.starts_with('.') && !name.starts_with('_') &&
            name.ends_with("_test.go") == for_tests)
            paths.push_back(path);
        return false;
    });
    for (std::string_view pattern : embed_patterns) {
        consume(pattern, "all:");
        for (const char *beneath : {"", "/**"})
            for (const Path &file : expand_glob(child_path(escape_glob(directory), pattern) + beneath))
                paths.push_back(file);
    }
    return paths;
}

// Lists the files that Go named, and any candidate that appears later.
std::function<Strings()> unit_lister(const std::string &directory, const GoUnit &unit, bool for_tests) {
    Strings named;
    for (const std::string &file : unit.files)
        named.push_back(child_path(directory, file));
    Strings seen = candidate_files(directory, unit.embed_patterns, for_tests);
    std::ranges::sort(seen);
    return [=, patterns = unit.embed_patterns] {
        Strings paths = named;
        for (std::string &path : candidate_files(directory, patterns, for_tests))
            if (!std::ranges::binary_search(seen, path))
                paths.push_back(std::move(path));
        return paths;
    };
}

Strings included_names(std::string_view source) {
    Strings names;
    for (std::string_view line : split(source, '\n')) {
        line = trim(line);
        consume(line, "//"); // cgo's preamble is a comment
        consume(line, "/*");
        line = trim(line);
        if (!consume(line, "#") || !consume(line = trim(line), "include"))
            continue;
        line = trim(line);
        if (consume(line, "\"") || consume(line, "<"))
            names.emplace_back(line.substr(0, line.find_first_of("\">")));
    }
    return names;
}

// Where the compiler looks for a header, apart from the system's directories.
std::vector<Path> include_directories(const ListedPackage &package) {
    const Path directory = package.directory;
    std::vector<Path> directories{directory};
    for (size_t i = 0; i < package.c_flags.size(); ++i) {
        std::string_view flag = package.c_flags[i];
        if (!consume(flag, "-I"))
            continue;
        const Path given = flag.empty() && i + 1 < package.c_flags.size() ? package.c_flags[i + 1] : flag;
        if (!path_within("/usr/include", given.native()))
            directories.push_back(directory / given);
    }
    return directories;
}

// `go list` names only the headers in the package's own directory.
void add_included_files(Strings &paths, const std::vector<Path> &directories, bool has_cgo) {
    std::set<std::string> seen(paths.begin(), paths.end());
    const size_t own_files = paths.size();
    for (size_t i = 0; i < paths.size(); ++i) {
        if (i < own_files && !can_include(paths[i]) && !(has_cgo && paths[i].ends_with(".go")))
            continue;
        std::vector<Path> places = directories;
        places.push_back(Path(paths[i]).parent_path());
        for (const std::string &name : included_names(read_if_regular(paths[i]))) {
            for (const Path &place : places) {
                std::error_code missing;
                const Path header = std::filesystem::canonical(place / name, missing);
                if (!missing && std::filesystem::is_regular_file(header, missing) &&
                    seen.insert(header).second)
                    paths.push_back(header);
            }
        }
    }
}

class DataLister {
public:
    DataLister(std::string root, std::string package)
        : root_(std::move(root)), package_(std::move(package)) {}

    void add(const std::string &path, Strings &paths) {
        std::error_code error;
        const std::string real = std::filesystem::canonical(path, error);
        // A link that leads back up would bring in the whole tree.
        const bool is_entered = !error && std::filesystem::is_directory(real, error) &&
                                (!std::filesystem::is_symlink(path, error) ||
                                 (path_within(root_, real) && !path_within(real, package_))) &&
                                entered_.insert(real).second;
        if (!is_entered) {
            paths.push_back(path);
            return;
        }
        walk_tree(path, [&](const std::string &inner, const DirectoryEntry &entry) {
            if (entry.name == ".git" || entry.name == "__pycache__" || entry.type == Type::special)
                return false;
            if (entry.type == Type::link)
                add(inner, paths);
            else if (entry.type != Type::directory)
                paths.push_back(inner);
            return true;
        });
    }

private:
    std::string root_;
    std::string package_;
    std::set<std::string> entered_;
};

} // namespace

FileSource go_library_files(const ListedPackage &package, const Exclusions &exclusions) {
    auto list = [own = unit_lister(package.directory, package.library, false),
                 directories = include_directories(package), has_cgo = package.has_cgo] {
        Strings paths = own();
        add_included_files(paths, directories, has_cgo);
        return paths;
    };
    return {.base = package.directory, .list = std::move(list), .exclusions = &exclusions};
}

FileSource go_test_files(const ListedPackage &package, const Path &root, const Exclusions &exclusions) {
    auto list = [own = unit_lister(package.directory, package.tests, true), directory = package.directory,
                 root] {
        Strings paths = own();
        DataLister(root, directory).add(child_path(directory, "testdata"), paths);
        return paths;
    };
    return {.base = package.directory, .list = std::move(list), .exclusions = &exclusions};
}

} // namespace tg
