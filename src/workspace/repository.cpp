#include "workspace/repository.h"

#include <algorithm>
#include <memory>

#include <git2.h>

#include "base/error.h"
#include "base/process.h"
#include "base/walk.h"
#include "workspace/file_set.h"

namespace tg {
namespace {

struct GitAnswers {
    Strings tracked;
    std::string excludes_file; // core.excludesFile
};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T *)>;

// Null if `open` fails.
template <typename T, typename Argument>
Owned<T> open_owned(int (*open)(T **, Argument), std::type_identity_t<Argument> argument,
                    void (*close)(T *)) {
    T *opened = nullptr;
    return {open(&opened, argument) == 0 ? opened : nullptr, close};
}

std::optional<Path> find_git_directory(const Path &root) {
    const std::string pointer = read_if_regular(root / ".git");
    std::string_view target = trim(pointer);
    Path directory = root / (consume(target, "gitdir: ") ? target : ".git");
    std::error_code ignored;
    if (!std::filesystem::exists(std::filesystem::symlink_status(directory / "HEAD", ignored)))
        return std::nullopt;
    return directory;
}

// libgit2 refuses the indexes that it would misread: split, sparse, SHA-256 and skipHash.
std::optional<GitAnswers> ask_libgit2(const Path &git_directory) {
    static const bool is_ready = git_libgit2_init() > 0;
    if (!is_ready)
        return std::nullopt;
    const auto index = open_owned(git_index_open, (git_directory / "index").c_str(), git_index_free);
    // Opened as bare, it may have any owner and any extension. Only its configuration is read.
    const auto repository = open_owned(git_repository_open_bare, git_directory.c_str(), git_repository_free);
    if (!index || !repository)
        return std::nullopt;
    const auto config = open_owned(git_repository_config, repository.get(), git_config_free);
    const std::string global = environment_value("GIT_CONFIG_GLOBAL");
    if (!config || (!global.empty() && git_config_add_file_ondisk(config.get(), global.c_str(),
                                                                  GIT_CONFIG_LEVEL_GLOBAL, repository.get(),
                                                                  /*force=*/1) != 0))
        return std::nullopt;

    GitAnswers answers;
    for (size_t i = 0; i < git_index_entrycount(index.get()); ++i)
        answers.tracked.emplace_back(git_index_get_byindex(index.get(), i)->path);
    git_buf path{};
    const std::unique_ptr<git_buf, void (*)(git_buf *)> owner(&path, git_buf_dispose);
    if (git_config_get_path(&path, config.get(), "core.excludesFile") == 0)
        answers.excludes_file = path.ptr;
    return answers;
}

// Naming the git directory works whoever owns it, so nothing that it configures may run or be fetched.
Captured run_git(const Path &root, const Path &git_directory, const Strings &arguments, Cancel *cancel) {
    Command command{
        .arguments = {"git", "--git-dir", git_directory, "--work-tree", root, "-c", "core.fsmonitor=false"},
        .directory = root,
        .environment = {{"GIT_ALLOW_PROTOCOL", "none"},
                        {"GIT_COMMON_DIR", std::nullopt},
                        {"GIT_INDEX_FILE", std::nullopt},
                        {"GIT_OBJECT_DIRECTORY", std::nullopt}}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    try {
        return capture(command, cancel);
    } catch (const Error &error) {
        if (error.status() != TG_ERROR_NOT_FOUND)
            throw;
        fail(TG_ERROR_NOT_FOUND, "cannot read the repository in {} without git: install it", root.native());
    }
}

GitAnswers ask_git(const Path &root, const Path &git_directory, Cancel *cancel) {
    const Captured files = run_git(root, git_directory, {"ls-files", "-z"}, cancel);
    if (!files.status.ok())
        fail(TG_ERROR_IO, "cannot read the repository in {}: git {}: {}", root.native(),
             files.status.describe(), printable(trim(files.errors)));
    GitAnswers answers;
    for (const std::string_view path : split(files.output, '\0'))
        if (!path.empty())
            answers.tracked.emplace_back(path);
    answers.excludes_file =
        trim(run_git(root, git_directory, {"config", "--path", "core.excludesFile"}, cancel).output);
    return answers;
}

Path default_excludes_file() {
    const Path xdg = environment_value("XDG_CONFIG_HOME");
    return (xdg.empty() ? Path(environment_value("HOME") + "/.config") : xdg) / "git/ignore";
}

} // namespace

bool Repository::tracks(std::string_view path) const {
    return std::binary_search(tracked.begin(), tracked.end(), path);
}

bool Repository::tracks_beneath(std::string_view directory) const {
    const std::string prefix = child_path(directory, "");
    const auto found = std::ranges::lower_bound(tracked, prefix);
    return found != tracked.end() && found->starts_with(prefix);
}

std::optional<Repository> read_repository(const Path &root, Cancel *cancel) {
    const std::optional<Path> git_directory = find_git_directory(root);
    if (!git_directory)
        return std::nullopt;
    std::optional<GitAnswers> answers = ask_libgit2(*git_directory);
    if (!answers)
        answers = ask_git(root, *git_directory, cancel);
    if (!std::ranges::is_sorted(answers->tracked))
        std::ranges::sort(answers->tracked);

    const Path common = *git_directory / trim(read_if_regular(*git_directory / "commondir"));
    return Repository{
        std::move(answers->tracked),
        {answers->excludes_file.empty() ? default_excludes_file() : root / answers->excludes_file,
         common / "info/exclude"}};
}

} // namespace tg
