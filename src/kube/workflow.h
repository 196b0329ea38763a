// The checks from options to findings: our client, and the user's shell commands.
#pragma once

#include "base/cancel.h"
#include "base/findings.h"

namespace tg::kube {

Findings run_apply_check(Options options, Cancel *cancel);

// `target` is KIND/NAME.
Findings run_converge_check(std::string_view target, const Options &options, Cancel *cancel);

} // namespace tg::kube
