// Judges two snapshots. No I/O.
#pragma once

#include "base/findings.h"
#include "snapshot/state.h"

namespace tg::snapshot {

struct Comparison {
    Changes changes;
    Findings findings; // about everything but the changes
    bool is_judged = true;

    void cannot_judge(std::string kind, std::string subject, std::string message, std::string advice = "");
};

// Reports a domain that is not present, and returns whether it is.
bool check_presence(Comparison &comparison, const Scope &scope, const std::string &name,
                    const Domain &domain);

// What the two have in common is compared even if their scopes differ, but the result is then unjudged.
Comparison compare(const Snapshot &before, const Snapshot &after);

// The same, concluded, less what `workspace` ignores.
Findings diff(const Snapshot &before, const Snapshot &after, const Workspace &workspace);

} // namespace tg::snapshot
