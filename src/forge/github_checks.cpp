#include "forge/github_checks.h"

#include <algorithm>
#include <map>
#include <set>

namespace tg::forge {
namespace {

using State = Check::State;
using BySuite = std::map<int64_t, JsonValue>;

bool is_unfinished(const JsonValue &item) {
    return !item["status"].is_null() && item["status"].text != "completed";
}

State state_of(const JsonValue &item) {
    const std::string &conclusion = item["conclusion"].text;
    if (is_unfinished(item))
        return State::pending;
    if (conclusion == "success")
        return State::success;
    if (conclusion == "skipped" || conclusion == "neutral")
        return State::skipped;
    if (conclusion == "cancelled" || conclusion == "stale")
        return State::cancelled;
    const bool failed = conclusion == "failure" || conclusion == "timed_out" ||
                        conclusion == "action_required" || conclusion == "startup_failure";
    return failed ? State::failure : State::pending;
}

bool is_red(const JsonValue &item) {
    return state_of(item) == State::failure || state_of(item) == State::cancelled;
}

BySuite index_by(std::vector<JsonValue> items, std::string_view member) {
    BySuite index;
    for (JsonValue &item : items)
        if (const int64_t id = item[member].integer; id != 0)
            index[id] = std::move(item);
    return index;
}

// The suites of workflow runs that a newer run of the same workflow, for the same event, has replaced.
std::set<int64_t> replaced_suites(const BySuite &workflows) {
    std::set<int64_t> replaced;
    std::set<std::string> newer;
    for (auto at = workflows.rbegin(); at != workflows.rend(); ++at) {
        const JsonValue &run = at->second;
        const std::string key =
            fmt::format("{} {} {}", run["workflow_id"].integer, run["event"].text, run["head_branch"].text);
        if (newer.contains(key))
            replaced.insert(at->first);
        // A run that was skipped, as for a new label, tested nothing.
        else if (run["workflow_id"].integer != 0 && state_of(run) != State::skipped)
            newer.insert(key);
    }
    return replaced;
}

const JsonValue &in_suite(const BySuite &index, int64_t suite) {
    static const JsonValue null;
    const auto found = index.find(suite);
    return found != index.end() ? found->second : null;
}

} // namespace

Checks github_check_runs(net::Rest &api, const std::string &root, const std::string &commit,
                         const std::string &only_on) {
    const std::string path = fmt::format("{}/commits/{}/", root, net::url_encode(commit));
    // Suites first: one that was finished then has no runs that the second list lacks.
    const BySuite suites = index_by(api.list(path + "check-suites", "check_suites", Need::optional), "id");
    const std::vector<JsonValue> runs = api.list(path + "check-runs", "check_runs");

    std::set<int64_t> with_runs;
    for (const JsonValue &run : runs)
        with_runs.insert(run["check_suite"]["id"].integer);
    const bool is_puzzling =
        std::ranges::any_of(runs, is_red) || std::ranges::any_of(suites, [&](const auto &suite) {
            return !with_runs.contains(suite.first) && state_of(suite.second) != State::success;
        });
    BySuite workflows;
    if (is_puzzling)
        workflows = index_by(api.list(root + "/actions/runs?head_sha=" + net::url_encode(commit),
                                      "workflow_runs", Need::optional),
                             "check_suite_id");
    const std::set<int64_t> replaced = replaced_suites(workflows);
    const auto is_left_out = [&](int64_t suite) {
        const std::string &branch = in_suite(suites, suite)["head_branch"].text;
        return replaced.contains(suite) || (!only_on.empty() && !branch.empty() && branch != only_on);
    };

    Checks checks;
    for (const JsonValue &run : runs) {
        const int64_t suite = run["check_suite"]["id"].integer;
        if (is_left_out(suite))
            continue;
        Check check{.name = run["name"].text,
                    .state = state_of(run),
                    .url = run["html_url"].text.empty() ? run["details_url"].text : run["html_url"].text,
                    .summary = run["output"]["title"].text + "\n" + run["output"]["summary"].text + "\n" +
                               run["output"]["text"].text,
                    .id = run["id"].integer,
                    .app = run["app"]["id"].integer,
                    .run = in_suite(workflows, suite)["id"].integer};
        // A job's id is its check run's.
        if (check.run != 0 || run["app"]["slug"].text == "github-actions")
            check.job = check.id;
        // An unfinished suite may gain more runs, or be starting these again.
        if (!is_red(run) && is_unfinished(in_suite(suites, suite)))
            check.state = State::pending;
        checks.push_back(std::move(check));
    }

    // An app's suite with no runs can stay queued for ever. A workflow's is about to start, or could not.
    for (const auto &[id, suite] : suites) {
        const JsonValue &workflow = in_suite(workflows, id);
        const bool matters = is_unfinished(suite) ? is_unfinished(workflow) : is_red(suite);
        if (matters && !with_runs.contains(id) && !is_left_out(id))
            checks.push_back(
                {workflow["name"].text.empty() ? suite["app"]["name"].text : workflow["name"].text,
                 state_of(suite), workflow["html_url"].text, suite["conclusion"].text, id});
    }
    return checks;
}

} // namespace tg::forge
