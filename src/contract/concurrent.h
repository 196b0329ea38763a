#pragma once

#include "base/findings.h"
#include "contract/replay.h"

namespace tg::contract {

// Lets callers race on fresh stores, and checks the histories. The findings have no subject yet.
Task<std::vector<Finding>> race_callers(Subject &subject, Random &random);

} // namespace tg::contract
