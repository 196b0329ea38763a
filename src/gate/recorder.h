// Turns executions into the journal's observations.
#pragma once

#include <optional>

#include "base/findings.h"
#include "flake/journal.h"
#include "gate/history.h"
#include "gate/selection.h"

namespace tg {

// A journal that fails costs the evidence and earns a warning. It never changes a verdict.
class Recorder {
public:
    Recorder(const Workspace &workspace, Fingerprints &fingerprints);

    // Notes in `history` what changed on disk since the fingerprints were taken.
    void recheck(const Report &report, History &history);

    // Records all that counts as evidence. With `once`, a report that was recorded before is not.
    void record(const Execution &execution, const History &history, bool once);

    // The packages with a cached pass for which the journal holds no real one.
    std::set<std::string> unproven_packages(const Report &report, Cancel *cancel);

    Selection selection;
    std::vector<Finding> warnings;

private:
    class Prints;
    std::vector<Digest> receipts(const Report &report) const;
    void warn(const std::exception &error);

    Fingerprints &fingerprints_;
    std::optional<Journal> journal_;
    Path directory_;
    std::string source_;
    Digest tree_before_;
    Digest tree_after_;
};

} // namespace tg
