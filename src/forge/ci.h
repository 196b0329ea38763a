// A commit's checks, and what they add up to. Pure.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <truegreen/babysit.h>

#include "base/findings.h"
#include "base/text.h"

namespace tg::forge {

struct Check {
    // A state that we do not know is pending, so that it is never green.
    enum class State { pending, success, failure, cancelled, skipped };
    std::string name;
    State state = State::pending;
    std::string url{};
    std::string summary{};
    int64_t id = 0;  // changes when the check is run again
    int64_t app = 0; // the GitHub App that reported it
    int64_t job = 0; // whose log the forge can give
    int64_t run = 0; // the workflow run or pipeline that the forge can run again
    std::string log{};
};
using Checks = std::vector<Check>;

struct RequiredCheck {
    std::string name;
    int64_t app = 0; // 0 for any
    bool is_glob = false;
};
using RequiredChecks = std::vector<RequiredCheck>;

struct Ci {
    tg_ci_state state = TG_CI_NONE;
    Checks failed{};
    Strings awaited{}; // running, or required and not yet there
    Strings ignored{}; // optional, and not green
    bool only_cancelled = false;
    std::string signature{}; // differs once a deciding check comes, goes, changes or is run again
};

// If any checks are required, those decide. Otherwise all do.
Ci judge_ci(const Checks &checks, const RequiredChecks &required = {});

Strings names_of(const Checks &checks);

Findings ci_findings(const Ci &ci, std::string_view commit);

} // namespace tg::forge
