#pragma once

#include "contract/replay.h"

namespace tg::contract {

// "append(A, index=3, ...)", without the fields that are plain for the nth operation of its name.
std::string describe(const Contract &contract, const Operation &operation, std::string_view session,
                     int64_t nth);

// The operations one to a line, then both results.
std::string describe(const Contract &contract, const Failure &failure);

} // namespace tg::contract
