// The gate's rules. Nothing here does I/O or reads a clock.
#pragma once

#include "base/findings.h"
#include "gate/failures.h"

namespace tg {

struct Assessment {
    std::vector<Failure> failures;
    // Units (see History::unit_of) in which a failure may be hiding another, until a clean run shows
    // otherwise.
    std::set<std::string> unsettled;
    bool replayed_whole = false; // a replay of the whole command had no failure but excused ones
    Findings findings;           // all but those about the unsettled units
};

Assessment assess(const History &history, const Policy &policy);

// The findings once nothing more will be run. The caller concludes them.
Findings judge(const History &history, const Policy &policy, const Assessment &assessment);

} // namespace tg
