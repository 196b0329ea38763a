#pragma once

#include "base/findings.h"
#include "gate/failures.h"

namespace tg {

// Says how a test failed, whether that fails the gate, and what to do next.
Finding describe_failure(const Failure &failure, const History &history, const Policy &policy,
                         bool replayed_whole);

} // namespace tg
