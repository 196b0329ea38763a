// All that the babysitter remembers about one task, and the policy that it follows.
#pragma once

#include <map>

#include <truegreen/babysit.h>

#include "forge/forge.h"

namespace tg::babysit {

using forge::Check;
using forge::Checks;
using forge::Ci;
using forge::Forge;
using forge::Outcome;
using forge::Pull;
using forge::Thread;

// Since the epoch, because a deadline outlives the process that set it.
using Moment = Duration;

struct Policy {
    bool needs_approval = false;
    bool has_fixer = true;
    int64_t max_iterations = 0;
    int64_t max_reruns = 0;
    Duration poll{};
    Duration deadline{};
    Duration ci_grace{};
    Duration settle{};
    std::string merge_method{};
    Strings protected_paths{};
};

struct Action {
    enum class Kind {
        // These follow at once from a fresh look, and are never stored.
        open_pull,
        merge,
        update_branch,
        // These wait in the outbox, so that they are stored before they are done.
        comment,
        close_issue,
        reopen_issue,
        withdraw,
        rerun,
    };
    Kind kind = Kind::comment;
    Thread thread{};
    std::string text{};
    std::string key{}; // a comment's marker; the commit to re-run
    Strings jobs{};    // to re-run, if they are still the ones that failed
};

enum class Fixer { idle, asked, succeeded, failed };

// What is known about the commit under judgement. It starts afresh with each commit.
struct Watch {
    std::string commit;
    Moment since{};
    std::string steady{}; // the signature of the green that is being timed
    Moment steady_since{};
    int64_t reruns = 0;
    std::string rerun_of{}; // the signature of the failure that was run again
    Moment rerun_at{};
    bool update_sent = false;
    bool merge_sent = false;
    std::string merge_ticket{};
};

struct Task {
    std::string repository; // its web address, once a step has been taken
    int64_t first_pull = 0; // the one that the task started from, if it did
    Thread issue{0, true};
    std::string title;
    std::string body;

    tg_phase phase = TG_PHASE_IMPLEMENT;
    std::string reason; // for being parked
    std::string detail;
    Strings warnings;
    Moment started{};
    Moment entered{};
    Moment deadline{};
    Moment not_before{}; // a rate limit
    int64_t resumes = 0;

    int64_t pull = 0;
    int64_t last_pull = 0;
    int64_t branches = 0; // how many names have been used up
    std::string branch;
    std::string base;
    std::string head;
    std::string merge_commit;
    std::string approved_head; // the embedding caller's word
    bool may_auto_merge = false;
    bool had_no_ci = false;
    Strings optional_checks; // not green on the pull request, and not required
    int64_t updates = 0;
    Watch watch;

    int64_t iterations = 0;
    int64_t iterations_at_resume = 0;
    int64_t fruitless_runs = 0; // in a row
    Fixer fixer = Fixer::idle;
    std::string fixer_failure;
    std::string context;
    std::string tip_before_fixer;
    bool is_guarded = false; // a fixer has run, and no person has vouched for its edits since
    Strings edits_before_fixer;

    std::vector<Action> outbox;
    std::map<std::string, int64_t> counters;

    bool has_ended() const { return phase == TG_PHASE_DONE || phase == TG_PHASE_PARKED; }
    bool is_finished() const { return has_ended() && outbox.empty(); }
};

// "Implement", "MRCI", "Merge", "MainCI", "Done" or "Parked".
std::string_view phase_name(tg_phase phase);

std::string encode_task(const Task &task);
// Throws TG_ERROR_FORMAT, with `name` in the message.
Task decode_task(std::string_view document, std::string_view name);

} // namespace tg::babysit
