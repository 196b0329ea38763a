#include "workspace/workspace.h"

#include <algorithm>
#include <pwd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/process.h"
#include "workspace/glob.h"
#include "workspace/settings.h"

namespace tg {
namespace {

// A dangling link counts, so that reading it is an error rather than an empty file.
bool is_present(const Path &path) {
    std::error_code ignored;
    return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

Path working_directory(const Options &options) {
    const std::string given = options.text("directory").empty() ? "." : options.text("directory");
    std::error_code error;
    Path directory = std::filesystem::canonical(given, error);
    if (error || !std::filesystem::is_directory(directory, error))
        fail_errno("work in the directory", given, error ? error.value() : ENOTDIR);
    return directory;
}

Path find_root(const Path &directory) {
    for (Path candidate = directory;; candidate = candidate.parent_path()) {
        if (is_repository_root(candidate))
            return candidate;
        if (!candidate.has_relative_path())
            return directory;
    }
}

std::string absolute_value(const OptionSpec &spec, const std::string &value, const Path &base) {
    const bool is_glob = spec.value_name == "GLOB";
    if (value.empty() || !(is_glob || spec.value_name == "FILE" || spec.value_name == "DIR"))
        return value;
    return ((is_glob ? Path(escape_glob(base.native())) : base) / value).lexically_normal();
}

Options with_absolute_paths(const Options &given, const Path &base) {
    Options options;
    options.acceptances = given.acceptances;
    for (const OptionSpec &spec : option_table()) {
        if (!given.is_set(spec.name))
            continue;
        switch (spec.type) {
        case TG_OPTION_BOOL:
            options.set(spec.name, given.flag(spec.name));
            break;
        case TG_OPTION_INT:
            options.set(spec.name, given.integer(spec.name));
            break;
        case TG_OPTION_DURATION:
            options.set(spec.name, given.duration(spec.name));
            break;
        case TG_OPTION_TEXT:
            options.set(spec.name, absolute_value(spec, given.text(spec.name), base));
            break;
        case TG_OPTION_LIST:
            Strings values = given.list(spec.name);
            for (std::string &value : values)
                value = absolute_value(spec, value, base);
            options.set(spec.name, std::move(values));
            break;
        }
    }
    return options;
}

Path home_directory() {
    if (Path home = environment_value("HOME"); home.is_absolute())
        return home;
    passwd account{};
    passwd *found = nullptr;
    std::vector<char> storage(size_t{16} << 10);
    getpwuid_r(geteuid(), &account, storage.data(), storage.size(), &found);
    if (found == nullptr)
        fail(TG_ERROR_NOT_FOUND, "there is no home directory for the cache: set TRUEGREEN_CACHE_DIR");
    return found->pw_dir;
}

Path cache_base(const Workspace &workspace) {
    for (const std::string &given :
         {workspace.options.text("cache-dir"), environment_value("TRUEGREEN_CACHE_DIR")})
        if (!given.empty())
            return (workspace.directory / given).lexically_normal();
    const Path xdg = environment_value("XDG_CACHE_HOME");
    return (xdg.is_absolute() ? xdg : home_directory() / ".cache") / "truegreen";
}

} // namespace

Path Workspace::quarantine_file() const {
    if (std::string given = options.text("quarantine"); !given.empty())
        return given;
    const std::vector<Path> candidates = default_quarantine_files();
    const auto found = std::ranges::find_if(candidates, is_present);
    return found != candidates.end() ? *found : candidates.front();
}

std::vector<Path> Workspace::default_quarantine_files() const {
    return {root / ".truegreen/flaky-tests.json", root / ".assay/flaky-tests.json"};
}

Path Workspace::cache_directory() const {
    return cache_base(*this) / hash_bytes(root.native()).hex();
}

Workspace open_workspace(const Options &options) {
    Workspace workspace;
    workspace.directory = working_directory(options);
    workspace.root = find_root(workspace.directory);
    workspace.options =
        with_absolute_paths(read_settings(workspace.root / ".truegreen/config.toml"), workspace.root);
    workspace.options.merge(with_absolute_paths(options, workspace.directory));
    workspace.options.set("directory", workspace.directory.native());
    return workspace;
}

bool is_repository_root(const Path &directory) {
    std::error_code error;
    const Path marker = directory / ".git";
    return std::filesystem::is_regular_file(marker, error) || is_present(marker / "HEAD");
}

} // namespace tg
