// The moves that every phase of the state machine is written with.
#pragma once

#include "babysit/machine.h"

namespace tg::babysit {

struct Transition {
    Step step;
    const Policy &policy;
    Moment now;

    // Each entry sets a fresh deadline.
    void enter(tg_phase phase);
    // Waits for the next poll, or for `at_most`; past the deadline it parks.
    void wait(std::string what_for, Duration at_most = Duration::max());
    void wait_out(std::string trouble, Duration retry_after);
    void park(std::string_view reason, std::string detail);
    void park_silently(std::string_view reason, std::string detail);
    void finish(const std::string &detail);
    void hand_to_fixer(std::string context);
    void land(const std::string &commit);
    void take_new_branch();
    void take_pull(int64_t number);
    void judge_fixers_work();
    // Starts a new watch, unless this commit is the one being watched.
    void watch(const std::string &commit);
    void withdraw_merge();
};

void implement(Transition &move, const Sighting &seen);
void await_pull_ci(Transition &move, const Sighting &seen);
void merge(Transition &move, const Sighting &seen);
void await_main_ci(Transition &move, const Sighting &seen);

void update_branch(Transition &move);

} // namespace tg::babysit
