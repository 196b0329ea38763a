#pragma once

#include "base/options.h"
#include "flake/quarantine.h"
#include "results/identity.h"

namespace tg {

// What the user allows. Nothing here comes from the journal.
struct Policy {
    const Quarantine &quarantine;
    const Options &options;
    Labels labels;
    int64_t now_unix = 0;

    bool accepts_flakes() const { return options.text("flaky") == "pass"; }
};

struct Cover {
    const QuarantineEntry *entry = nullptr;
    std::string name; // the test, or the ancestor of it, that the entry names
    bool excuses = false;
};

// Finds the entry for the (sub)test `name` of the top-level `test`, or for the widest test above it.
Cover find_cover(const Policy &policy, const TestId &test, const std::string &name);

} // namespace tg
