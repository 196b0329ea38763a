#include "forge/rest_forge.h"
#include "forge/trial_merge.h"

namespace tg::forge {
namespace {

net::RestSettings settings_for(const Site &site) {
    return {.base = site.url + "/api/v1",
            .token = site.token.value,
            .token_source = site.token.source,
            .credentials = {{"Authorization", "token " + site.token.value}},
            .headers = {{"Accept", "application/json"}},
            .page_size_name = "limit",
            .page_size = 50,
            .ends_on_empty_page = true};
}

class Gitea final : public HubForge {
public:
    explicit Gitea(const Site &site) : HubForge(site, settings_for(site)) {}

    std::string parent_of(const std::string &commit) override {
        const Reply reply = api_.get(
            fmt::format("{}/git/commits/{}?{}", root_, net::url_encode(commit), brief), Need::optional);
        return first_of(reply["parents"])["sha"].text;
    }

    std::vector<Commit> history(const std::string &branch, const std::string &oldest) override {
        return list_commits(fmt::format("{}/commits?sha={}&{}", root_, net::url_encode(branch), brief),
                            oldest);
    }

    std::optional<std::string> file(const std::string &ref, const std::string &path) override {
        return read_file(fmt::format("{}/raw/{}?ref={}", root_, encode_path(path), net::url_encode(ref)));
    }

    Pull pull(int64_t number) override {
        Pull pull = HubForge::pull(number);
        pull.may_auto_merge = true; // Gitea does not say
        return pull;
    }

    Outcome merge(const Pull &pull, const std::string &method) override {
        Reply reply;
        try {
            reply = api_.send("POST", pull_path(pull.number) + "/merge",
                              Json::object().set("Do", method).set("head_commit_id", pull.head));
        } catch (const net::Unavailable &trouble) {
            // A squash that meets a conflict which Gitea had not detected.
            if (trouble.http_status != 500)
                throw;
            reply.status = 500;
        }
        const std::string message = reply.message();
        if (reply.ok() || contains(message, "already merged"))
            return {Outcome::Kind::accepted};
        if (contains(message, "is behind"))
            return {Outcome::Kind::behind};
        const bool may_conflict = reply.status == 500 || contains(message, "try again later") ||
                                  (reply.status == 409 && !contains(message, "out of date"));
        return may_conflict ? find_conflict(pull, reply) : outcome_of(reply);
    }

    Outcome update_branch(const Pull &pull) override {
        const Reply reply = api_.send("POST", pull_path(pull.number) + "/update");
        return reply.status == 409 ? Outcome{Outcome::Kind::conflict} : outcome_of(reply);
    }

    Outcome withdraw(int64_t number) override {
        const Reply reply = api_.send("DELETE", pull_path(number) + "/merge");
        return reply.status == 404 ? Outcome{} : outcome_of(reply);
    }

    Checks checks(const std::string &commit, int64_t /*pull*/, const std::string & /*only_on*/) override {
        return statuses(commit);
    }

    RequiredChecks required_checks(const std::string &branch) override {
        RequiredChecks required;
        if (const Reply reply = read_branch(branch); !reply["enable_status_check"].is_false())
            for (const JsonValue &context : reply["status_check_contexts"].items)
                required.push_back({.name = context.text, .is_glob = true});
        return required;
    }

private:
    static constexpr std::string_view brief = "stat=false&files=false&verification=false";

    bool counts(const JsonValue &review) override { return !review["official"].is_false(); }

    // Gitea gives one answer for a conflict and for a check that it has not finished.
    Outcome find_conflict(const Pull &pull, const Reply &refusal) {
        const std::string pair = pull.head + branch_tip(pull.base);
        if (pair == known_clean_ || HubForge::pull(pull.number).state != Pull::State::open)
            return outcome_of(refusal);
        const std::optional<Strings> files =
            conflicting_files({address() + ".git", "Authorization: token " + site_.token.value, pull.base,
                               fmt::format("refs/pull/{}/head", pull.number), pull.head},
                              api_.cancel());
        // Without git, merging the base in is what reveals a conflict.
        if (!files)
            return {Outcome::Kind::behind};
        if (!files->empty())
            return {Outcome::Kind::conflict, join(*files, "\n")};
        known_clean_ = pair;
        return outcome_of(refusal);
    }

    std::string known_clean_;
};

} // namespace

std::unique_ptr<Forge> open_gitea(const Site &site) {
    return std::make_unique<Gitea>(site);
}

} // namespace tg::forge
