// Joins the state machine to a forge.
#pragma once

#include "babysit/machine.h"
#include "flake/quarantine.h"

namespace tg::babysit {

struct Babysitter {
    Task task;
    Policy policy;
    Quarantine quarantine{};
    Options options{};
    std::string prompt{}; // while the fixer is asked for
    bool dry_run = false;
    std::string withheld{}; // what a dry run would have done next
};

struct Progress {
    Duration wait{};
    bool needs_fixer = false;
    std::string silence{}; // why, if the forge gave no answer at all
};

Moment current_moment();

// `options` are a workspace's. With nothing `saved`, the task is new. `name` is for messages.
Babysitter open_babysitter(const Options &options, std::string_view saved, std::string_view name);

// Does the first thing in the outbox or, if it is empty, looks at the forge and acts on what it sees.
// If it throws, the task is unchanged.
Progress step(Babysitter &babysitter, Forge &forge, Moment now);

Findings findings_of(const Babysitter &babysitter);

std::string prometheus_text(const std::map<std::string, int64_t> &counters);

} // namespace tg::babysit
