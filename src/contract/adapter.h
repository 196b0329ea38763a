#pragma once

#include "base/cancel.h"
#include "base/findings.h"

namespace tg::contract {

// Checks the store behind a process that speaks the adapter protocol of docs/contracts.md.
Findings check_adapter(std::string_view contract, const Strings &command, const Options &given,
                       Cancel *cancel);

} // namespace tg::contract
