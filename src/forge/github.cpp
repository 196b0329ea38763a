#include <algorithm>

#include "forge/github_checks.h"
#include "forge/job_output.h"

namespace tg::forge {
namespace {

constexpr size_t largest_artifact = size_t{32} << 20;
constexpr size_t most_artifacts = 20;

net::RestSettings settings_for(const Site &site) {
    const std::string host = net::origin_of(site.url).host;
    std::string base = site.url + "/api/v3";
    if (host == "github.com" || host.ends_with(".ghe.com"))
        base = "https://api." + host;
    else if (host == "api.github.com")
        base = site.url;
    // Later versions drop merge_commit_sha.
    return {base,
            site.token.value,
            site.token.source,
            {{"Authorization", "Bearer " + site.token.value}},
            {{"Accept", "application/vnd.github+json, application/json"},
             {"X-GitHub-Api-Version", "2022-11-28"}}};
}

class GitHub final : public HubForge {
public:
    explicit GitHub(const Site &site) : HubForge(site, settings_for(site)) {}

    std::string parent_of(const std::string &commit) override {
        const Reply reply = api_.get(root_ + "/commits/" + net::url_encode(commit), Need::optional);
        return first_of(reply["parents"])["sha"].text;
    }

    std::vector<Commit> history(const std::string &branch, const std::string &oldest) override {
        return list_commits(root_ + "/commits?sha=" + net::url_encode(branch), oldest);
    }

    std::optional<std::string> file(const std::string &ref, const std::string &path) override {
        return read_file(fmt::format("{}/contents/{}?ref={}", root_, encode_path(path), net::url_encode(ref)),
                         "application/vnd.github.raw+json");
    }

    Outcome merge(const Pull &pull, const std::string &method) override {
        if (std::ranges::any_of(rules(pull.base),
                                [](const auto &rule) { return rule["type"].text == "merge_queue"; }))
            return enqueue(pull);
        const Reply reply = api_.send("PUT", pull_path(pull.number) + "/merge",
                                      Json::object().set("sha", pull.head).set("merge_method", method));
        if (reply.ok() && !reply["merged"].is_false())
            return reply["sha"].text.empty() ? Outcome{Outcome::Kind::accepted}
                                             : Outcome{Outcome::Kind::done, reply["sha"].text};
        if (reply.status == 405 && contains(reply.message(), "merge queue"))
            return enqueue(pull);
        if (reply.status == 405 || reply.status == 422)
            return explain_refusal(reply, pull.number);
        return {Outcome::Kind::refused, reply.message()};
    }

    std::string merge_failure(int64_t number, const std::string &ticket) override {
        const Reply reply =
            api_.get(pull_path(number) + "/merge-async/" + net::url_encode(ticket), Need::optional);
        return reply["status"].text == "failed" ? "failed: " + reply["details"]["message"].text : "";
    }

    Outcome update_branch(const Pull &pull) override {
        const Reply reply = api_.send("PUT", pull_path(pull.number) + "/update-branch",
                                      Json::object().set("expected_head_sha", pull.head));
        return contains(reply.message(), "merge conflict") ? Outcome{Outcome::Kind::conflict}
                                                           : outcome_of(reply);
    }

    // Only GraphQL can do these. Each fails harmlessly where there is nothing to undo.
    Outcome withdraw(int64_t number) override {
        const Reply pull = read_pull(pull_path(number), number);
        if (pull["state"].text == "closed")
            return {};
        const std::string &base = api_.settings().base;
        const std::string url = (base.ends_with("/v3") ? base.substr(0, base.size() - 3) : base) + "/graphql";
        Outcome outcome{Outcome::Kind::refused};
        for (const char *mutation : {"disablePullRequestAutoMerge(input: {pullRequestId: $id})",
                                     "dequeuePullRequest(input: {id: $id})"}) {
            Json variables = Json::object();
            variables.set("id", pull["node_id"].text);
            Json body = Json::object();
            body.set("query", fmt::format("mutation($id: ID!) {{ {} {{ clientMutationId }} }}", mutation));
            const Reply reply = api_.send("POST", url, body.set("variables", std::move(variables)));
            if (reply.ok() && reply["errors"].items.empty())
                outcome.kind = Outcome::Kind::done;
            outcome.text = reply.message();
        }
        return outcome;
    }

    Checks checks(const std::string &commit, int64_t /*pull*/, const std::string &only_on) override {
        Checks checks = statuses(commit);
        std::ranges::move(github_check_runs(api_, root_, commit, only_on), std::back_inserter(checks));
        return checks;
    }

    RequiredChecks required_checks(const std::string &branch) override {
        RequiredChecks required;
        for (const JsonValue &rule : rules(branch))
            if (rule["type"].text == "required_status_checks")
                for (const JsonValue &check : rule["parameters"]["required_status_checks"].items)
                    required.push_back({check["context"].text, check["integration_id"].integer});
        const Reply reply = read_branch(branch);
        const JsonValue &protection = reply["protection"]["required_status_checks"];
        if (protection["enforcement_level"].text == "off")
            return required;
        for (const JsonValue &check : protection["checks"].items)
            required.push_back({check["context"].text, check["app_id"].integer});
        for (const JsonValue &context : protection["contexts"].items)
            if (std::ranges::count(required, context.text, &RequiredCheck::name) == 0)
                required.push_back({context.text});
        return required;
    }

    std::string log(int64_t job) override {
        std::string text = read_log(fmt::format("{}/actions/jobs/{}/logs", root_, job));
        // The clean-up steps that follow would push the failure out of the log's end.
        if (const size_t error = text.rfind("##[error]"); error != std::string::npos)
            text.resize(std::min(text.find('\n', error), text.size()));
        return text;
    }

    std::vector<Report> reports(int64_t run) override {
        std::vector<Report> reports;
        size_t downloads = 0;
        for (const JsonValue &artifact : api_.list(fmt::format("{}/actions/runs/{}/artifacts", root_, run),
                                                   "artifacts", Need::optional)) {
            if (artifact["expired"].is_true() ||
                artifact["size_in_bytes"].integer > int64_t{largest_artifact} || ++downloads > most_artifacts)
                continue;
            if (const auto zip =
                    api_.download(fmt::format("{}/actions/artifacts/{}/zip", root_, artifact["id"].integer),
                                  largest_artifact))
                std::ranges::move(reports_in_zip(*zip), std::back_inserter(reports));
        }
        return reports;
    }

    Outcome rerun(int64_t run) override {
        return outcome_of(api_.send("POST", fmt::format("{}/actions/runs/{}/rerun-failed-jobs", root_, run)));
    }

private:
    // Anyone can review in a public repository.
    bool counts(const JsonValue &review) override {
        const Reply access = api_.get(fmt::format("{}/collaborators/{}/permission", root_,
                                                  net::url_encode(review["user"]["login"].text)),
                                      Need::optional);
        if (access.ok())
            return access["permission"].text == "admin" || access["permission"].text == "write";
        const JsonValue &role = review["author_association"];
        return role.is_null() || role.text == "OWNER" || role.text == "MEMBER" || role.text == "COLLABORATOR";
    }

    std::vector<JsonValue> rules(const std::string &branch) {
        return api_.list(root_ + "/rules/branches/" + encode_path(branch), "", Need::optional);
    }

    Outcome enqueue(const Pull &pull) {
        if (read_pull(pull_path(pull.number), pull.number)["stack"]["position"].integer > 1)
            return {Outcome::Kind::refused,
                    "it is stacked on other pull requests, which would merge unjudged"};
        const Reply reply =
            api_.send("PUT", pull_path(pull.number) + "/merge-async",
                      Json::object().set("sha", pull.head).set("merge_action", "merge_queue"));
        if ((reply.ok() || reply.status == 409) && reply["status"].text != "failed")
            return {Outcome::Kind::accepted, reply["details"]["uuid"].text};
        return {Outcome::Kind::refused, reply.message() + " " + reply["details"]["message"].text};
    }
};

} // namespace

std::unique_ptr<Forge> open_github(const Site &site) {
    return std::make_unique<GitHub>(site);
}

} // namespace tg::forge
