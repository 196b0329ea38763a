#pragma once

#include "contract/replay.h"

namespace tg::contract {

// Makes a failure as short and as plain as it can be while the store still fails. `failure` is a real
// failure at every step, so it is good even if this throws. Returns false if it had to stop short.
Task<bool> shrink(Subject &subject, Failure &failure, Instant deadline);

} // namespace tg::contract
