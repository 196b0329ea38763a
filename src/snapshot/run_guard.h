// Brackets commands as a whole, for those who cannot tell us where each test starts.
#pragma once

#include "base/findings.h"
#include "snapshot/compare.h"
#include "snapshot/domains.h"

namespace tg::snapshot {

class RunGuard {
public:
    // Takes the first snapshot.
    RunGuard(const Workspace &workspace, Cancel *cancel);

    // The name of a variable to set for the commands, by which their orphans are known.
    const std::string &marker() const { return context_.marker; }
    // Call it when a command has exited, before what it left running is ended.
    void note_leftovers();
    // Looks at everything again. The changes are among the findings, which are not concluded.
    Comparison finish();

private:
    Domain collect_settled(const std::string &name);

    Context context_;
    Duration settle_;
    Snapshot first_;
    std::map<std::string, Domain> leftovers_;
};

// Runs a command under a RunGuard. It is red if the command fails, too.
Findings run_guarded(const Strings &command, const Options &options, Cancel *cancel);

} // namespace tg::snapshot
