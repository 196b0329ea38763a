#include <algorithm>

#include "forge/gitlab_checks.h"

namespace tg::forge {
namespace {

std::string project_path(std::string_view repo) {
    return "/projects/" + net::url_encode(repo);
}

Pull::Obstacle obstacle_in(const Reply &request) {
    const std::string &status = request["detailed_merge_status"].text;
    if (status == "need_rebase")
        return request["merge_error"].text.starts_with("Rebase failed") ? Pull::Obstacle::conflict
                                                                        : Pull::Obstacle::behind;
    // Only one blocker shows, so a conflict can hide behind another. The flag is stale during a check.
    const bool is_unsure = contains(status, "check") || status == "preparing" || status == "commits_status" ||
                           status == "mergeable";
    if (status == "conflict" || (request["has_conflicts"].is_true() && !is_unsure))
        return Pull::Obstacle::conflict;
    return status == "draft_status" || request["draft"].is_true() ? Pull::Obstacle::draft
                                                                  : Pull::Obstacle::none;
}

std::string landed_commit(const Reply &request) {
    for (const std::string_view field : {"merge_commit_sha", "squash_commit_sha"})
        if (!request[field].text.empty())
            return request[field].text;
    return request["sha"].text;
}

class GitLab final : public RestForge {
public:
    explicit GitLab(const Site &site)
        : RestForge(site,
                    {site.url + "/api/v4",
                     site.token.value,
                     site.token.source,
                     {{"PRIVATE-TOKEN", site.token.value}},
                     {{"Accept", "application/json"}}},
                    project_path(site.repo)) {}

    std::string branch_tip(const std::string &branch) override {
        return api_
            .get(root_ + "/repository/branches/" + net::url_encode(branch), Need::optional)["commit"]["id"]
            .text;
    }

    std::string parent_of(const std::string &commit) override {
        const Reply reply =
            api_.get(root_ + "/repository/commits/" + net::url_encode(commit), Need::optional);
        return first_of(reply["parent_ids"]).text;
    }

    std::vector<Commit> history(const std::string &branch, const std::string &oldest) override {
        std::vector<Commit> commits;
        for (const JsonValue &commit :
             api_.list(root_ + "/repository/commits?ref_name=" + net::url_encode(branch), "", Need::optional,
                       until_commit(oldest, "id")))
            commits.push_back({commit["id"].text, first_of(commit["parent_ids"]).text});
        return commits;
    }

    std::optional<std::string> file(const std::string &ref, const std::string &path) override {
        return read_file(fmt::format("{}/repository/files/{}/raw?ref={}", root_, net::url_encode(path),
                                     net::url_encode(ref)));
    }

    Pull pull(int64_t number) override {
        const Reply reply = read_pull(request_path(number), number);
        const std::string &state = reply["state"].text;
        return {.number = number,
                .state = state == "merged"   ? Pull::State::merged
                         : state == "closed" ? Pull::State::closed
                                             : Pull::State::open,
                .obstacle = obstacle_in(reply),
                .author = reply["author"]["username"].text,
                .title = reply["title"].text,
                .body = reply["description"].text,
                .branch = reply["source_branch"].text,
                .base = reply["target_branch"].text,
                .head = reply["sha"].text,
                .merge_commit = state == "merged" ? landed_commit(reply) : "",
                .may_auto_merge = reply["merge_when_pipeline_succeeds"].is_true()};
    }

    int64_t find_pull(const std::string &branch) override {
        for (const JsonValue &request :
             api_.list(root_ + "/merge_requests?state=opened&source_branch=" + net::url_encode(branch), "",
                       Need::optional))
            if (request["source_branch"].text == branch &&
                request["source_project_id"].integer == request["target_project_id"].integer)
                return request["iid"].integer;
        return 0;
    }

    std::optional<std::vector<ChangedFile>> changed_files(const Pull &pull) override {
        const std::string path = request_path(pull.number);
        if (read_pull(path, pull.number)["changes_count"].text.ends_with('+'))
            return std::nullopt;
        // Before version 15.7 there is only /changes.
        const std::vector<JsonValue> diffs = api_.get(path + "/diffs?per_page=1", Need::optional).ok()
                                                 ? api_.list(path + "/diffs")
                                                 : api_.get(path + "/changes")["changes"].items;
        std::vector<ChangedFile> files;
        for (const JsonValue &diff : diffs) {
            files.push_back({diff["new_path"].text});
            if (diff["old_path"].text != diff["new_path"].text)
                files.push_back({diff["old_path"].text, "gone"});
        }
        return files;
    }

    // An approval names no commit and can outlive a push, so it must be newer than the last one.
    bool is_approved(const Pull &pull) override {
        const std::string path = request_path(pull.number);
        const Reply approvals = api_.get(path + "/approvals", Need::optional);
        if (approvals["approved_by"].items.empty())
            return false;
        const Reply versions = api_.get(path + "/versions", Need::optional);
        const JsonValue &newest = first_of(*versions.json);
        if (!newest.is_null() && newest["head_commit_sha"].text != pull.head)
            return false;
        return std::ranges::any_of(approvals["approved_by"].items, [&](const JsonValue &approval) {
            const std::string &login = approval["user"]["username"].text;
            const bool is_token =
                (login.starts_with("project_") || login.starts_with("group_")) && contains(login, "_bot");
            return login != pull.author && !is_token && !approval["user"]["bot"].is_true() &&
                   (versions.json->items.size() <= 1 ||
                    approved_at(path, approval) > newest["created_at"].text);
        });
    }

    Outcome open_pull(const Proposal &proposal) override {
        Json body = Json::object();
        body.set("source_branch", proposal.branch).set("target_branch", proposal.base);
        body.set("title", proposal.title).set("description", proposal.body);
        const Reply reply = api_.send("POST", root_ + "/merge_requests", body);
        return reply.ok() ? Outcome{.number = reply["iid"].integer} : outcome_of(reply);
    }

    Outcome merge(const Pull &pull, const std::string &method) override {
        Json body = Json::object();
        body.set("sha", pull.head).set("squash", Json::boolean(method == "squash"));
        const bool has_train = api_.get(root_, Need::optional)["merge_trains_enabled"].is_true();
        const Reply reply =
            has_train ? api_.send("POST",
                                  fmt::format("{}/merge_trains/merge_requests/{}", root_, pull.number), body)
                      : api_.send("PUT", request_path(pull.number) + "/merge", body);
        if (!reply.ok())
            return reply.status == 409 ? outcome_of(reply) : explain_refusal(reply, pull.number);
        if (reply["state"].text != "merged" || landed_commit(reply).empty())
            return {Outcome::Kind::accepted};
        return {Outcome::Kind::done, landed_commit(reply)};
    }

    Outcome update_branch(const Pull &pull) override {
        return outcome_of(api_.send("PUT", request_path(pull.number) + "/rebase"));
    }

    Outcome withdraw(int64_t number) override {
        const Reply reply = api_.send("POST", request_path(number) + "/cancel_merge_when_pipeline_succeeds");
        return reply.status == 406 ? Outcome{} : outcome_of(reply);
    }

    Checks checks(const std::string &commit, int64_t pull, const std::string &only_on) override {
        return gitlab_pipelines(api_, root_, commit, pull, only_on);
    }

    std::string log(int64_t job) override { return read_log(fmt::format("{}/jobs/{}/trace", root_, job)); }

    std::vector<Report> reports(int64_t run) override { return gitlab_reports(api_, root_, run); }

    Outcome rerun(int64_t run) override {
        return outcome_of(api_.send("POST", fmt::format("{}/pipelines/{}/retry", root_, run)));
    }

    std::optional<Issue> issue(const Thread &thread) override {
        const Reply reply = api_.get(thread_path(thread), Need::optional);
        return reply.ok() ? std::optional(Issue{reply["title"].text, reply["description"].text})
                          : std::nullopt;
    }

    Outcome set_issue_open(const Thread &thread, bool open) override {
        const Reply issue = api_.get(thread_path(thread), Need::optional);
        if (issue["state"].text == (open ? "opened" : "closed") || issue.status == 404 || issue.status == 410)
            return {};
        return outcome_of(api_.send("PUT", thread_path(thread),
                                    Json::object().set("state_event", open ? "reopen" : "close")));
    }

    bool has_comment(const Thread &thread, std::string_view marker) override {
        return any_comment_has(thread_path(thread) + "/notes", marker);
    }

    Outcome comment(const Thread &thread, const std::string &text) override {
        return outcome_of(
            api_.send("POST", thread_path(thread) + "/notes", Json::object().set("body", text)));
    }

private:
    std::string request_path(int64_t number) const {
        return fmt::format("{}/merge_requests/{}", root_, number);
    }

    std::string thread_path(const Thread &thread) const {
        if (!thread.is_issue)
            return request_path(thread.number);
        return fmt::format("{}/issues/{}", thread.repo.empty() ? root_ : project_path(thread.repo),
                           thread.number);
    }

    std::string approved_at(const std::string &path, const JsonValue &approval) {
        std::string time = approval["approved_at"].text;
        if (time.empty())
            for (const JsonValue &note : api_.list(path + "/notes", "", Need::optional))
                if (note["system"].is_true() && note["body"].text == "approved this merge request" &&
                    note["author"]["username"].text == approval["user"]["username"].text)
                    time = std::max(time, note["created_at"].text);
        return time;
    }
};

} // namespace

std::unique_ptr<Forge> open_gitlab(const Site &site) {
    return std::make_unique<GitLab>(site);
}

} // namespace tg::forge
