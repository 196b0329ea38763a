// What the gate judges: every execution of the runner, as observed.
#pragma once

#include <algorithm>
#include <deque>
#include <set>

#include "base/process.h"
#include "results/identity.h"
#include "results/report.h"

namespace tg {

enum class Role {
    original, // the user's command
    alone,    // failed tests, without the rest of their suite
    replay,   // the original selection and order again
    confirm,  // the same with the excused tests skipped
};

struct Plan {
    Role role = Role::original;
    Strings packages{};       // empty for everything that the command selects
    std::set<TestId> tests{}; // those to run alone, or those to skip when confirming

    bool covers(const std::string &package) const {
        return packages.empty() || std::ranges::count(packages, package) > 0;
    }
    bool operator==(const Plan &) const = default;
};

struct Execution {
    Plan plan;
    Report report;
    ExitStatus status;
};

struct Abilities {
    bool retries = false;  // it can run tests alone
    bool replays = false;  // it can repeat the original order
    bool confirms = false; // it can skip tests
    // Packages share no process, so each can be run again by itself.
    bool splits_packages = false;
    bool stops_early = false; // the original stops at a failure, which no rerun does
};

struct History {
    Abilities abilities;
    std::deque<Execution> executions; // a deque, because failures point into it
    Strings unreached;                // packages that the original stopped before
    std::set<std::string> changed;    // packages whose code changed during the run
    Strings changed_files;
    std::set<std::string> unproven; // packages with cached passes that nothing vouches for
    bool ran_out_of_time = false;

    // What has to be run again together with `package`: itself, or (as empty text) everything.
    std::string unit_of(const std::string &package) const { return abilities.splits_packages ? package : ""; }
};

} // namespace tg
