#include <algorithm>
#include <map>
#include <strings.h>

#include "forge/rest_forge.h"

namespace tg::forge {
namespace {

// GitHub stops listing a pull request's files here.
constexpr size_t most_files = 3000;

Pull::Obstacle obstacle_in(const Reply &pull) {
    const std::string &state = pull["mergeable_state"].text;
    if (state == "dirty")
        return Pull::Obstacle::conflict;
    if (state == "draft" || pull["draft"].is_true())
        return Pull::Obstacle::draft;
    return state == "behind" ? Pull::Obstacle::behind : Pull::Obstacle::none;
}

Check::State state_of_status(const std::string &state) {
    if (state == "success")
        return Check::State::success;
    if (state == "failure" || state == "error")
        return Check::State::failure;
    return state == "skipped" || state == "warning" ? Check::State::skipped : Check::State::pending;
}

} // namespace

HubForge::HubForge(const Site &site, net::RestSettings settings)
    : RestForge(site, std::move(settings), "/repos/" + site.repo) {}

std::string HubForge::pull_path(int64_t number) const {
    return fmt::format("{}/pulls/{}", root_, number);
}

std::string HubForge::thread_path(const Thread &thread) const {
    return fmt::format("/repos/{}/issues/{}", thread.repo.empty() ? site_.repo : thread.repo, thread.number);
}

Reply HubForge::read_branch(const std::string &branch) {
    return api_.get(root_ + "/branches/" + encode_path(branch), Need::optional);
}

std::string HubForge::branch_tip(const std::string &branch) {
    const Reply reply = read_branch(branch);
    return reply["commit"]["sha"].is_null() ? reply["commit"]["id"].text : reply["commit"]["sha"].text;
}

std::vector<Commit> HubForge::list_commits(const std::string &path, const std::string &oldest) {
    std::vector<Commit> commits;
    for (const JsonValue &commit : api_.list(path, "", Need::optional, until_commit(oldest, "sha")))
        commits.push_back({commit["sha"].text, first_of(commit["parents"])["sha"].text});
    return commits;
}

Pull HubForge::pull(int64_t number) {
    const Reply reply = read_pull(pull_path(number), number);
    Pull pull{.number = number,
              .obstacle = obstacle_in(reply),
              .author = reply["user"]["login"].text,
              .title = reply["title"].text,
              .body = reply["body"].text,
              .branch = reply["head"]["ref"].text,
              .base = reply["base"]["ref"].text,
              .head = reply["head"]["sha"].text,
              .may_auto_merge = !reply["auto_merge"].is_null()};
    if (pull.author.ends_with("[bot]") && reply["user"]["type"].text == "User")
        pull.author += " (a user)";
    if (reply["merged"].is_true() || !reply["merged_at"].is_null()) {
        // Until then, this field is a test merge.
        pull.merge_commit = reply["merge_commit_sha"].text;
        pull.state = Pull::State::merged;
    } else if (reply["state"].text == "closed") {
        pull.state = Pull::State::closed;
    }
    return pull;
}

int64_t HubForge::find_pull(const std::string &branch) {
    const std::string head = net::url_encode(site_.repo.substr(0, site_.repo.find('/')) + ":" + branch);
    for (const JsonValue &pull : api_.list(root_ + "/pulls?state=open&head=" + head, "", Need::optional)) {
        const std::string &from = pull["head"]["repo"]["full_name"].text;
        if (pull["head"]["ref"].text == branch && pull["state"].text != "closed" &&
            (from.empty() || strcasecmp(from.c_str(), site_.repo.c_str()) == 0))
            return pull["number"].integer;
    }
    return 0;
}

std::optional<std::vector<ChangedFile>> HubForge::changed_files(const Pull &pull) {
    const std::vector<JsonValue> listed = api_.list(pull_path(pull.number) + "/files");
    if (listed.size() >= most_files)
        return std::nullopt;
    std::vector<ChangedFile> files;
    for (const JsonValue &file : listed) {
        files.push_back(
            {file["filename"].text, file["status"].text == "removed" ? "gone" : file["sha"].text});
        if (!file["previous_filename"].text.empty())
            files.push_back({file["previous_filename"].text, "gone"});
    }
    return files;
}

bool HubForge::is_approved(const Pull &pull) {
    // Reviews come oldest first, and a mere comment leaves a reviewer's verdict as it was.
    std::map<std::string, JsonValue> verdicts;
    for (JsonValue &review : api_.list(pull_path(pull.number) + "/reviews", "", Need::optional))
        if (const std::string &state = review["state"].text;
            state == "APPROVED" || state == "DISMISSED" || contains(state, "CHANGES")) {
            JsonValue &verdict = verdicts[review["user"]["login"].text];
            verdict = std::move(review);
        }

    bool approved = false;
    for (const auto &[login, review] : verdicts) {
        if (login.empty() || login == pull.author || login.ends_with("[bot]") ||
            review["user"]["type"].text == "Bot" || review["dismissed"].is_true() || !counts(review))
            continue;
        if (contains(review["state"].text, "CHANGES"))
            return false;
        approved |= review["state"].text == "APPROVED" && review["commit_id"].text == pull.head;
    }
    return approved;
}

Outcome HubForge::open_pull(const Proposal &proposal) {
    Json body = Json::object();
    body.set("head", proposal.branch).set("base", proposal.base);
    body.set("title", proposal.title).set("body", proposal.body);
    const Reply reply = api_.send("POST", root_ + "/pulls", body);
    return reply.ok() ? Outcome{.number = reply["number"].integer} : outcome_of(reply);
}

Checks HubForge::statuses(const std::string &commit) {
    Checks checks;
    for (const JsonValue &status :
         api_.list(fmt::format("{}/commits/{}/status", root_, net::url_encode(commit)), "statuses")) {
        const std::string &state = status["status"].is_null() ? status["state"].text : status["status"].text;
        Check check{status["context"].text, state_of_status(state), status["target_url"].text,
                    status["description"].text, status["id"].integer};
        // Gitea Actions has no other way to say so.
        if (check.state == Check::State::failure && check.summary == "Has been cancelled")
            check.state = Check::State::cancelled;
        if (check.state == Check::State::success && check.summary == "Has been skipped")
            check.state = Check::State::skipped;
        if (check.url.starts_with('/'))
            check.url.insert(0, site_.url.substr(0, site_.url.find('/', site_.url.find("//") + 2)));
        checks.push_back(std::move(check));
    }
    return checks;
}

std::optional<Issue> HubForge::issue(const Thread &thread) {
    const Reply reply = api_.get(thread_path(thread), Need::optional);
    return reply.ok() ? std::optional(Issue{reply["title"].text, reply["body"].text}) : std::nullopt;
}

Outcome HubForge::set_issue_open(const Thread &thread, bool open) {
    const std::string state = open ? "open" : "closed";
    const Reply issue = api_.get(thread_path(thread), Need::optional);
    if (issue["state"].text == state || issue.status == 404 || issue.status == 410)
        return {};
    return outcome_of(api_.send("PATCH", thread_path(thread), Json::object().set("state", state)));
}

bool HubForge::has_comment(const Thread &thread, std::string_view marker) {
    return any_comment_has(thread_path(thread) + "/comments", marker);
}

Outcome HubForge::comment(const Thread &thread, const std::string &text) {
    return outcome_of(api_.send("POST", thread_path(thread) + "/comments", Json::object().set("body", text)));
}

} // namespace tg::forge
