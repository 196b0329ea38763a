// Decides what to run next. Nothing here does I/O or reads a clock.
#pragma once

#include <vector>

#include "gate/verdict.h"

namespace tg {

// The retries that would classify the failures so far; none once that is done.
std::vector<Plan> plan_retries(const History &history, const Policy &policy, const Assessment &assessment);

// The confirming runs that could still turn the verdict green.
std::vector<Plan> plan_confirmations(const History &history, const Policy &policy,
                                     const Assessment &assessment);

} // namespace tg
