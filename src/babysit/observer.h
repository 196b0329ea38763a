// Gathers what the state machine needs to know.
#pragma once

#include "babysit/machine.h"
#include "flake/quarantine.h"

namespace tg::babysit {

// `quarantine` is the workspace's. The base branch's is read from the forge when it is needed.
Sighting observe(const Task &task, Forge &forge, const Policy &policy, const Quarantine &quarantine,
                 Moment now);

// The checks of the task's head or, with `pull` zero, of a commit on its base branch.
Ci read_ci(const Task &task, Forge &forge, const std::string &commit, int64_t pull);

// Whether each failed job has a whole report, in which every failure is of a quarantined test.
bool only_flaky_failed(const Task &task, Forge &forge, const Checks &failed, const Quarantine &quarantine,
                       Moment now);

} // namespace tg::babysit
