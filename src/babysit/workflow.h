#pragma once

#include "base/cancel.h"
#include "base/findings.h"

namespace tg::babysit {

// Steps a task to its end, with a shell command as the fixer and a file as the store.
Findings run_workflow(const Options &options, Cancel *cancel);

} // namespace tg::babysit
