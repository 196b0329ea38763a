#include "workspace/exclusions.h"

#include <algorithm>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/walk.h"

namespace tg {
namespace {

// The walk reaches a file by its real path, however the caller spelled it.
std::string real_path(const Path &path) {
    std::error_code error;
    const Path resolved = std::filesystem::weakly_canonical(path, error);
    std::string real = error ? path : resolved;
    if (real.size() > 1 && real.ends_with('/'))
        real.pop_back();
    return real;
}

// The directories of every workspace that shares the cache. Other files beside them may be anybody's.
Strings cache_patterns(const Workspace &workspace) {
    try {
        const Path own = workspace.cache_directory();
        std::string any_key;
        for (size_t i = 0; i < own.filename().native().size(); ++i)
            any_key += "[0-9a-f]";
        return {fmt::format("{}/{}/**", escape_glob(own.parent_path().native()), any_key)};
    } catch (const Error &) {
        return {}; // with no home directory there is no cache
    }
}

} // namespace

Exclusions::Exclusions(const Workspace &workspace) : root_(workspace.root) {
    const Options &options = workspace.options;
    std::vector<Path> own_files = workspace.default_quarantine_files();
    own_files.insert(own_files.end(),
                     {options.text("quarantine"), options.text("junit"), options.text("markdown")});
    for (const Path &file : own_files) {
        if (file.empty())
            continue;
        const std::string pattern = escape_glob(file.native());
        add({pattern, pattern + ".*.tmp"}); // and the draft that replaces it
    }
    add(cache_patterns(workspace));
    add(options.list("report"));
    for (const std::string &output : options.list("output")) {
        add({output});
        if (!split_glob(output).rest.empty())
            add({child_path(output, "**")});
    }

    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        if (struct stat info{}; fstat(stream, &info) == 0 && S_ISREG(info.st_mode))
            streams_.emplace_back(info.st_dev, info.st_ino);
}

void Exclusions::add(const Strings &outputs) {
    for (const std::string &output : outputs) {
        if (!output.starts_with('/'))
            continue;
        const auto [fixed, rest] = split_glob(output);
        if (rest.empty()) {
            add_path(fixed);
        } else {
            globs_.emplace_back(real_path(fixed), Glob(rest));
            add_path(output); // a file yet to be written may have a name like "out[1].xml"
        }
    }
    std::ranges::sort(paths_);
}

void Exclusions::add_path(const Path &path) {
    if (std::string real = real_path(path); !path_within(real, root_))
        paths_.push_back(std::move(real));
}

bool Exclusions::covers_all_in(std::string_view directory) const {
    for (std::string_view above = directory; contains(above, "/"); above = above.substr(0, above.rfind('/')))
        if (std::binary_search(paths_.begin(), paths_.end(), above))
            return true;
    return false;
}

bool Exclusions::covers(std::string_view path) const {
    return covers_all_in(path) || std::ranges::any_of(globs_, [&](const auto &glob) {
               const std::optional<std::string_view> rest = path_within(glob.first, path);
               return rest && !rest->empty() && glob.second.matches(*rest);
           });
}

bool Exclusions::is_our_output(dev_t device, ino_t inode) const {
    return std::ranges::count(streams_, std::pair(device, inode)) != 0;
}

} // namespace tg
