// GitHub, GitLab and Gitea behind one interface. GitLab's merge requests are pull requests here.
#pragma once

#include <memory>
#include <optional>

#include "base/cancel.h"
#include "base/error.h"
#include "base/options.h"
#include "forge/ci.h"
#include "results/report.h"

namespace tg::forge {

struct Pull {
    enum class State { open, closed, merged };
    enum class Obstacle { none, draft, conflict, behind }; // none that the forge has established
    int64_t number = 0;
    State state = State::open;
    Obstacle obstacle = Obstacle::none;
    std::string author{};
    std::string title{};
    std::string body{};
    std::string branch{};
    std::string base{};
    std::string head{};
    std::string merge_commit{}; // only once it is merged
    bool may_auto_merge = false;
};

struct Issue {
    std::string title;
    std::string body;
};

// Where a comment goes.
struct Thread {
    int64_t number = 0;
    bool is_issue = false;
    std::string repo{}; // empty for the forge's own
};

struct Proposal {
    std::string branch;
    std::string base;
    std::string title;
    std::string body;
};

struct Commit {
    std::string sha;
    std::string parent; // the first
};

struct ChangedFile {
    std::string path;
    std::string version{}; // differs with its content; empty if the forge does not say
};

// What came of asking the forge to change something.
struct Outcome {
    enum class Kind {
        done,
        accepted, // it will happen later, or did without saying how
        conflict,
        behind,
        refused,
        unavailable, // it may or may not have happened
    };
    Kind kind = Kind::done;
    std::string text{}; // the landed commit, a ticket, the conflicting files, or the forge's message
    Duration retry_after{};
    int64_t number = 0; // of a new pull request
};

// The repository, pull request or issue that a task is about does not exist. Waiting cannot help.
class Missing : public Error {
public:
    explicit Missing(const std::string &message) : Error(TG_ERROR_NOT_FOUND, message) {}
};

// Each call can throw Unavailable (net/unavailable.h), after which it is worth making again, and Error.
class Forge {
public:
    virtual ~Forge() = default;

    // The repository's web address.
    virtual std::string address() const = 0;
    // Later calls stop when this is cancelled.
    virtual void watch(Cancel *cancel) = 0;
    virtual bool is_bot(const std::string &login) = 0;

    virtual std::string default_branch() = 0;
    // Empty if there is no such branch.
    virtual std::string branch_tip(const std::string &branch) = 0;
    virtual std::string parent_of(const std::string &commit) = 0;
    // The newest commits, newest first, far enough back to reach `oldest` if that is recent.
    virtual std::vector<Commit> history(const std::string &branch, const std::string &oldest) = 0;
    virtual std::optional<std::string> file(const std::string &ref, const std::string &path) = 0;

    virtual Pull pull(int64_t number) = 0;
    // The open pull request from this branch, or 0.
    virtual int64_t find_pull(const std::string &branch) = 0;
    // Nullopt if there are more than the forge lists.
    virtual std::optional<std::vector<ChangedFile>> changed_files(const Pull &pull) = 0;
    // Whether a person who may write approved this head, and nobody is asking for changes.
    virtual bool is_approved(const Pull &pull) = 0;
    virtual Outcome open_pull(const Proposal &proposal) = 0;
    // Merges `pull.head` and no other.
    virtual Outcome merge(const Pull &pull, const std::string &method) = 0;
    // Why the merge that was accepted with this ticket failed; empty if it has not.
    virtual std::string merge_failure(int64_t /*number*/, const std::string & /*ticket*/) { return ""; }
    virtual Outcome update_branch(const Pull &pull) = 0;
    // Takes it out of the merge queue, and turns auto-merge off.
    virtual Outcome withdraw(int64_t number) = 0;

    // `pull` is the pull request whose head this is, or 0. With `only_on`, checks that are known to have
    // run for another branch are left out.
    virtual Checks checks(const std::string &commit, int64_t pull, const std::string &only_on) = 0;
    virtual RequiredChecks required_checks(const std::string & /*branch*/) { return {}; }
    // The end of a job's log; empty if it cannot be had.
    virtual std::string log(int64_t /*job*/) { return ""; }
    // The test reports that a run stored, one for each job or archive.
    virtual std::vector<Report> reports(int64_t /*run*/) { return {}; }
    virtual Outcome rerun(int64_t /*run*/) {
        return {Outcome::Kind::refused, "this forge cannot re-run jobs"};
    }

    // Nullopt if it is gone.
    virtual std::optional<Issue> issue(const Thread &thread) = 0;
    virtual Outcome set_issue_open(const Thread &thread, bool open) = 0;
    virtual bool has_comment(const Thread &thread, std::string_view marker) = 0;
    virtual Outcome comment(const Thread &thread, const std::string &text) = 0;
};

} // namespace tg::forge
