#include "forge/trial_merge.h"

#include "base/error.h"
#include "base/process.h"

namespace tg::forge {
namespace {

constexpr std::chrono::minutes time_limit{5};

Command git_in(const Path &directory, const TrialMerge &trial) {
    Command git{{"git"}, directory};
    // The environment, unlike the arguments, is hidden from other users.
    const std::pair<std::string, std::string> settings[] = {
        {"http." + trial.url + ".extraHeader", trial.header},
        {"http.followRedirects", "false"},
        {"credential.helper", ""},
        {"core.hooksPath", "/dev/null"}};
    for (size_t i = 0; i < std::size(settings); ++i) {
        git.environment[fmt::format("GIT_CONFIG_KEY_{}", i)] = settings[i].first;
        git.environment[fmt::format("GIT_CONFIG_VALUE_{}", i)] = settings[i].second;
    }
    git.environment["GIT_CONFIG_COUNT"] = std::to_string(std::size(settings));
    git.environment["GIT_TERMINAL_PROMPT"] = "0";
    git.environment["GIT_DIR"] = directory.native();
    for (const char *name : {"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"})
        git.environment[name] = std::nullopt;
    return git;
}

} // namespace

std::optional<Strings> conflicting_files(const TrialMerge &trial, Cancel *cancel) try {
    const TempDirectory scratch;
    const Instant deadline = now() + time_limit;
    std::string output;
    const auto git = [&](const Strings &words) {
        Command command = git_in(scratch.path(), trial);
        command.arguments.insert(command.arguments.end(), words.begin(), words.end());
        output.clear();
        return run_process(command, {[&](std::string_view bytes) { output += bytes; },
                                     [](std::string_view) {}, cancel, deadline});
    };
    const bool fetched =
        git({"init", "--bare", trial.head.size() == 64 ? "--object-format=sha256" : "--object-format=sha1"})
            .ok() &&
        git({"remote", "add", "origin", trial.url}).ok() &&
        git({"fetch", "--no-tags", "--filter=blob:none", "origin", "refs/heads/" + trial.base + ":refs/base",
             trial.head_ref + ":refs/head"})
            .ok();
    const ExitStatus merged = fetched ? git({"merge-tree", "--write-tree", "--name-only", "--no-messages",
                                             "-z", "refs/base", "refs/head"})
                                      : ExitStatus();
    checkpoint(cancel);

    // The tree's id, then the files.
    Strings files;
    for (const std::string_view field : split(output, '\0'))
        if (!field.empty())
            files.push_back(printable(field));
    if (merged.kind != ExitStatus::Kind::exited || merged.code > 1 || files.empty())
        return std::nullopt;
    files.erase(files.begin());
    if (!merged.ok() && files.empty())
        files.emplace_back("(a directory)");
    return files;
} catch (const Error &error) {
    if (error.status() == TG_ERROR_CANCELLED)
        throw;
    return std::nullopt;
}

} // namespace tg::forge
