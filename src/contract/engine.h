#pragma once

#include "base/checker.h"

namespace tg::contract {

// The caller's options over the workspace's settings. Throws if they name no such case.
Options contract_options(std::string_view name, const Options &options);

// Runs a contract's cases, under options from contract_options.
Checker make_checker(std::string_view contract, const Options &options);

} // namespace tg::contract
