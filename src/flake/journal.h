#pragma once

#include <span>
#include <vector>

#include "base/cancel.h"
#include "base/files.h"
#include "base/hash.h"
#include "flake/observation.h"

namespace tg {

// The evidence of one workspace. Any number of threads and processes may use it at once.
class Journal {
public:
    explicit Journal(Path directory);

    // Appends all of the observations, or throws and appends none. `receipts` name the report that they
    // came from: if one of them was seen before, nothing is recorded and the result is false.
    bool record(std::span<const Observation> observations, std::span<const Digest> receipts = {});

    // For each of `wanted`, whether the journal holds a pass of that package, test and fingerprint.
    std::vector<bool> has_passed(std::span<const Observation> wanted, Cancel *cancel) const;

private:
    Path directory_;
};

} // namespace tg
