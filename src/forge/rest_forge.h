// What the three forges' clients share.
#pragma once

#include "forge/open.h"
#include "net/rest.h"

namespace tg::forge {

using net::Need;
using net::Reply;

struct Site {
    std::string url; // the web root
    std::string repo;
    std::string bot; // empty for the token's own account
    Token token;
};

class RestForge : public Forge {
public:
    std::string address() const override { return site_.url + "/" + site_.repo; }
    void watch(Cancel *cancel) override { api_.set_cancel(cancel); }
    bool is_bot(const std::string &login) override;
    std::string default_branch() override;

protected:
    // `root` is the repository's path in the API.
    RestForge(Site site, net::RestSettings settings, std::string root);

    // Names the pull request and the repository if either is missing.
    Reply read_pull(const std::string &path, int64_t number);
    bool any_comment_has(const std::string &path, std::string_view marker);
    std::optional<std::string> read_file(const std::string &path, const std::string &accept = "*/*");
    std::string read_log(const std::string &path);
    // A refusal that the pull request, read again, may explain.
    Outcome explain_refusal(const Reply &reply, int64_t number);

    Site site_;
    net::Rest api_;
    std::string root_;
};

// GitHub's API, as far as Gitea copies it.
class HubForge : public RestForge {
public:
    std::string branch_tip(const std::string &branch) override;
    Pull pull(int64_t number) override;
    int64_t find_pull(const std::string &branch) override;
    std::optional<std::vector<ChangedFile>> changed_files(const Pull &pull) override;
    bool is_approved(const Pull &pull) override;
    Outcome open_pull(const Proposal &proposal) override;
    std::optional<Issue> issue(const Thread &thread) override;
    Outcome set_issue_open(const Thread &thread, bool open) override;
    bool has_comment(const Thread &thread, std::string_view marker) override;
    Outcome comment(const Thread &thread, const std::string &text) override;

protected:
    HubForge(const Site &site, net::RestSettings settings);

    virtual bool counts(const JsonValue &review) = 0;
    std::string pull_path(int64_t number) const;
    std::string thread_path(const Thread &thread) const;
    Reply read_branch(const std::string &branch);
    Checks statuses(const std::string &commit);
    std::vector<Commit> list_commits(const std::string &path, const std::string &oldest);
};

// Done, or refused with the forge's message.
Outcome outcome_of(const Reply &reply);
// Encodes all but the slashes.
std::string encode_path(std::string_view path);
const JsonValue &first_of(const JsonValue &array);
// Stops a listing of commits at `oldest`, or once it is plainly not recent.
std::function<bool(const JsonValue &)> until_commit(const std::string &oldest, std::string_view member);

std::unique_ptr<Forge> open_github(const Site &site);
std::unique_ptr<Forge> open_gitlab(const Site &site);
std::unique_ptr<Forge> open_gitea(const Site &site);

} // namespace tg::forge
