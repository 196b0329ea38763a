#include "babysit/observer.h"

#include <algorithm>
#include <fnmatch.h>
#include <map>

#include "base/hash.h"
#include "net/unavailable.h"

namespace tg::babysit {
namespace {

constexpr size_t most_logs = 10;
constexpr size_t most_descendants = 30;
constexpr int most_ancestors = 10;

// Files that decide what counts as green. A `*` also matches a slash.
constexpr const char *protected_paths[] = {
    ".truegreen/*",         ".assay/flaky-tests.json",
    ".github/workflows/*",  ".github/actions/*",
    "*.gitlab-ci.yml",      "*.gitlab-ci.yaml",
    ".gitlab/ci/*",         ".gitea/workflows/*",
    ".forgejo/workflows/*", ".ci/*",
    ".circleci/*",          ".buildkite/*",
    ".drone.yml",           ".woodpecker*",
    ".travis.yml",          "azure-pipelines.yml",
    "Jenkinsfile",          "*/.truegreen/*",
};

bool is_protected(const std::string &path, const Policy &policy) {
    const auto matches = [&](const std::string &pattern) {
        return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
    };
    return std::ranges::any_of(protected_paths, matches) ||
           std::ranges::any_of(policy.protected_paths, matches);
}

Strings protected_edits(Forge &forge, const Pull &pull, const Policy &policy) {
    const auto files = forge.changed_files(pull);
    if (!files)
        return {pull.head + " (too many files to tell)"};
    Strings edits;
    for (const auto &[path, version] : *files) {
        if (!is_protected(path, policy))
            continue;
        // A file that cannot be read is taken to differ at each head.
        const std::optional<std::string> content =
            version.empty() ? forge.file(pull.head, path) : std::nullopt;
        edits.push_back((content           ? hash_bytes(*content).hex()
                         : version.empty() ? pull.head
                                           : version) +
                        " " + path);
    }
    std::ranges::sort(edits);
    return edits;
}

bool has_finished(const Ci &ci) {
    return ci.state == TG_CI_SUCCESS || (ci.state == TG_CI_FAILURE && !ci.only_cancelled);
}

// Oldest first. Empty unless the branch's first parents lead back to the commit.
Strings descendants(const Task &task, Forge &forge) {
    const std::vector<forge::Commit> history = forge.history(task.base, task.merge_commit);
    std::map<std::string, std::string> parents;
    for (const auto &[sha, parent] : history)
        parents[sha] = parent;
    Strings line;
    for (std::string at = history.empty() ? "" : history.front().sha; at != task.merge_commit;
         at = parents[at]) {
        if (!parents.contains(at) || line.size() > history.size())
            return {};
        line.push_back(at);
    }
    std::ranges::reverse(line);
    line.resize(std::min(line.size(), most_descendants));
    return line;
}

// The parent's CI or, where that was cancelled or never ran, the nearest ancestor's.
Ci ci_before(const Task &task, Forge &forge) {
    std::string commit = task.merge_commit;
    for (int i = 0; i < most_ancestors && !(commit = forge.parent_of(commit)).empty(); ++i)
        if (Ci ci = read_ci(task, forge, commit, 0); has_finished(ci) || !ci.awaited.empty())
            return ci;
    return {};
}

void observe_main(Sighting &seen, const Task &task, Forge &forge, const Policy &policy, Moment now) {
    seen.judged_commit = task.merge_commit;
    seen.ci = read_ci(task, forge, task.merge_commit, 0);
    const bool is_absent = seen.ci.state == TG_CI_NONE && task.watch.commit == task.merge_commit &&
                           now >= task.watch.since + policy.ci_grace;
    if (is_absent || (seen.ci.only_cancelled && seen.ci.awaited.empty())) {
        for (const std::string &commit : descendants(task, forge)) {
            Ci ci = read_ci(task, forge, commit, 0);
            if (has_finished(ci)) {
                seen.judged_commit = commit;
                seen.ci = std::move(ci);
                break;
            }
            seen.ci.awaited.insert(seen.ci.awaited.end(), ci.awaited.begin(), ci.awaited.end());
        }
    }
    if (seen.ci.state == TG_CI_FAILURE && !seen.ci.only_cancelled)
        seen.parent_ci = ci_before(task, forge);
}

void observe_branch(Sighting &seen, const Task &task, Forge &forge) {
    if (task.base.empty())
        seen.default_branch = forge.default_branch();
    if (task.issue.number != 0 && task.fixer == Fixer::idle) {
        seen.issue = forge.issue(task.issue);
        if (!seen.issue && task.title.empty() && task.first_pull == 0)
            throw forge::Missing(fmt::format("there is no issue {} in {}", task.issue.number,
                                             task.issue.repo.empty() ? forge.address() : task.issue.repo));
    }
    seen.branch_tip = forge.branch_tip(task.branch);
    if (task.pull == 0 && !seen.branch_tip.empty()) {
        seen.base_tip = forge.branch_tip(task.base.empty() ? seen.default_branch : task.base);
        seen.pull_from_branch = forge.find_pull(task.branch);
    }
}

// Returns whether there is more to see.
bool observe_pull(Sighting &seen, const Task &task, Forge &forge, const Policy &policy) {
    const Pull &pull = seen.pull.emplace(forge.pull(task.pull));
    if (pull.author.empty() || (pull.state == Pull::State::open && pull.head.empty()))
        throw net::Unavailable("the forge gave a pull request with no author or no head", 200);
    seen.by_bot = forge.is_bot(pull.author);
    if (!seen.by_bot || pull.state != Pull::State::open || task.has_ended())
        return false;
    if (task.is_guarded || (task.phase == TG_PHASE_IMPLEMENT && policy.has_fixer))
        seen.protected_edits = protected_edits(forge, pull, policy);
    if (task.phase == TG_PHASE_IMPLEMENT)
        return true;

    if (task.phase == TG_PHASE_MERGE && policy.needs_approval)
        seen.approved = forge.is_approved(pull);
    if (task.watch.merge_sent && !task.watch.merge_ticket.empty())
        seen.merge_failure = forge.merge_failure(task.pull, task.watch.merge_ticket);
    // CI comes last, so that it is as fresh as can be when the merge follows.
    const forge::RequiredChecks required = forge.required_checks(pull.base);
    seen.judged_commit = pull.head;
    seen.ci = judge_ci(forge.checks(pull.head, task.pull, ""), required);
    return true;
}

} // namespace

Ci read_ci(const Task &task, Forge &forge, const std::string &commit, int64_t pull) {
    if (pull != 0)
        return judge_ci(forge.checks(commit, pull, ""), forge.required_checks(task.base));
    // After a fast-forward, the pull request's own runs say nothing about the base branch.
    Checks checks = forge.checks(commit, 0, commit == task.head ? task.base : "");
    // Required checks are a pull request's: here some never run, and others run only here.
    std::erase_if(checks, [&](const Check &check) {
        return check.state != Check::State::success &&
               std::ranges::count(task.optional_checks, check.name) > 0;
    });
    return judge_ci(checks);
}

Sighting observe(const Task &task, Forge &forge, const Policy &policy, const Quarantine &quarantine,
                 Moment now) {
    Sighting seen;
    if (task.phase == TG_PHASE_MAIN_CI)
        observe_main(seen, task, forge, policy, now);
    else if (task.pull != 0 && !observe_pull(seen, task, forge, policy))
        return seen;
    if (task.phase == TG_PHASE_IMPLEMENT)
        observe_branch(seen, task, forge);

    const bool is_red = task.phase == TG_PHASE_MRCI ? seen.ci.state == TG_CI_FAILURE
                                                    : task.phase == TG_PHASE_MAIN_CI && has_finished(seen.ci);
    if (!is_red || seen.ci.failed.empty())
        return seen;
    for (size_t i = 0; i < std::min(seen.ci.failed.size(), most_logs); ++i)
        if (Check &check = seen.ci.failed[i]; check.job != 0)
            check.log = forge.log(check.job);
    if (task.watch.commit != seen.judged_commit || task.watch.reruns < policy.max_reruns)
        seen.only_flaky =
            policy.max_reruns > 0 && only_flaky_failed(task, forge, seen.ci.failed, quarantine, now);
    return seen;
}

} // namespace tg::babysit
