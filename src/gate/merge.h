#pragma once

#include "gate/verdict.h"

namespace tg {

// One report of the whole run: each test once, with every attempt at those that failed.
Report merge_executions(const History &history, const Assessment &assessment);

// JUnit that agrees with `findings`: excused failures are skips, and the gate's own errors are there too.
std::string merged_junit(Report merged, const Assessment &assessment, const Findings &findings);

} // namespace tg
