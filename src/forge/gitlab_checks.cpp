#include "forge/gitlab_checks.h"

#include <algorithm>
#include <set>

namespace tg::forge {
namespace {

using State = Check::State;

State state_of(const std::string &status) {
    if (status == "success")
        return State::success;
    if (status == "failed")
        return State::failure;
    if (status == "canceled")
        return State::cancelled;
    return status == "skipped" ? State::skipped : State::pending;
}

// A merged-results pipeline runs on a temporary commit, of which the head is a parent.
std::optional<JsonValue> merged_results(net::Rest &api, const std::string &root, const std::string &head,
                                        int64_t request) {
    const Reply listed =
        api.get(fmt::format("{}/merge_requests/{}/pipelines", root, request), Need::optional);
    const JsonValue *newest = nullptr;
    for (const JsonValue &pipeline : listed.json->items)
        if (pipeline["ref"].text.ends_with("/merge") &&
            (newest == nullptr || pipeline["id"].integer > (*newest)["id"].integer))
            newest = &pipeline;
    if (newest == nullptr || (*newest)["sha"].text == head)
        return std::nullopt;
    const Reply commit =
        api.get(root + "/repository/commits/" + net::url_encode((*newest)["sha"].text), Need::optional);
    if (std::ranges::count(commit["parent_ids"].items, head, &JsonValue::text) == 0)
        return std::nullopt;
    return *newest;
}

Checks failed_jobs(net::Rest &api, const std::string &root, int64_t pipeline) {
    Checks failed;
    for (const std::string_view list : {"jobs", "bridges"})
        for (const JsonValue &job :
             api.list(fmt::format("{}/pipelines/{}/{}", root, pipeline, list), "", Need::optional))
            if (job["status"].text == "failed" && !job["allow_failure"].is_true())
                failed.push_back({.name = job["name"].text,
                                  .state = State::failure,
                                  .url = job["web_url"].text,
                                  .summary = job["failure_reason"].text,
                                  .id = job["id"].integer,
                                  .job = list == "jobs" ? job["id"].integer : 0,
                                  .run = pipeline});
    return failed;
}

} // namespace

Checks gitlab_pipelines(net::Rest &api, const std::string &root, const std::string &commit, int64_t request,
                        const std::string &only_on) {
    std::vector<JsonValue> pipelines = api.list(root + "/pipelines?sha=" + net::url_encode(commit));
    std::erase_if(pipelines, [&](const JsonValue &pipeline) {
        const std::string &sha = pipeline["sha"].text;
        return (!sha.empty() && sha != commit) || (!only_on.empty() && pipeline["ref"].text != only_on);
    });
    if (request != 0)
        if (std::optional<JsonValue> merged = merged_results(api, root, commit, request))
            pipelines.push_back(std::move(*merged));
    std::ranges::sort(pipelines, std::greater(),
                      [](const JsonValue &pipeline) { return pipeline["id"].integer; });

    Checks checks;
    std::set<std::string> newer;
    for (const JsonValue &pipeline : pipelines) {
        // A pipeline is replaced only by a newer one for the same ref and cause.
        const std::string &source = pipeline["source"].text;
        const std::string key = source + " " + pipeline["ref"].text + " " + pipeline["name"].text;
        const State state = state_of(pipeline["status"].text);
        if (!source.empty() && (state == State::skipped ? newer.contains(key) : !newer.insert(key).second))
            continue;
        const int64_t id = pipeline["id"].integer;
        Checks jobs = state == State::failure ? failed_jobs(api, root, id) : Checks();
        if (jobs.empty())
            jobs.push_back(
                {std::string(trim(source + " pipeline")), state, pipeline["web_url"].text, "", id});
        std::ranges::move(jobs, std::back_inserter(checks));
    }
    return checks;
}

std::vector<Report> gitlab_reports(net::Rest &api, const std::string &root, int64_t pipeline) {
    const Reply reply = api.get(fmt::format("{}/pipelines/{}/test_report", root, pipeline), Need::optional);
    std::vector<Report> reports;
    for (const JsonValue &suite : reply["test_suites"].items) {
        Report &report = reports.emplace_back();
        report.recognised = true;
        if (!suite["suite_error"].text.empty())
            report.problems.push_back({Problem::Kind::incomplete, "", "GitLab could not read the report"});
        for (const JsonValue &test : suite["test_cases"].items)
            if (test["status"].text == "failed" || test["status"].text == "error")
                report.tests.push_back({test["classname"].text, test["name"].text, {{TG_OUTCOME_FAIL}}});
    }
    return reports;
}

} // namespace tg::forge
