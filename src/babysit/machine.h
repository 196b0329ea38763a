// The state machine. Pure: it does no I/O and reads no clock.
#pragma once

#include "babysit/task.h"

namespace tg::babysit {

// One look at the forge. observe() fills in what the task's phase needs.
struct Sighting {
    std::string trouble{}; // if the look failed; nothing else is then set
    Duration retry_after{};

    std::optional<Pull> pull{};
    bool by_bot = false;
    bool approved = false;
    Strings protected_edits{}; // "VERSION PATH" for each in the pull request, sorted
    std::string merge_failure{};

    std::optional<forge::Issue> issue{};
    std::string default_branch{};
    std::string branch_tip{};
    std::string base_tip{};
    int64_t pull_from_branch = 0;

    Ci ci{};
    std::string judged_commit{}; // the head, the landed commit, or the descendant that stands in for that
    bool only_flaky = false;     // the reports show that only known flaky tests failed
    Ci parent_ci{};
};

struct Step {
    Task task;
    std::optional<Action> action{}; // to do now
    bool needs_fixer = false;
    Duration wait{};
};

Task start_task(int64_t pull, const Thread &issue, const Policy &policy, Moment now);

// For a task whose outbox is empty.
Step advance(Task task, const Sighting &seen, const Policy &policy, Moment now);

// Takes what came of a step's action, or of the first one in the outbox.
Step record_outcome(Task task, Action::Kind action, const Outcome &outcome, const Policy &policy, Moment now);

Task record_fixer(Task task, std::string_view failure, const Policy &policy, Moment now);
Task resume(Task task, const Policy &policy, Moment now);

// Whether a parked task goes on by itself if a person merges its pull request.
bool awaits_person(const Task &task);

} // namespace tg::babysit
