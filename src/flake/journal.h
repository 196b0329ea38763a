#pragma once

#include <span>
#include <vector>

#include "base/cancel.h"
#include "base/files.h"
#include "base/hash.h"
#include "flake/detection.h"
#include "flake/observation.h"
#include "flake/row.h"

namespace tg {

// What an import, an export or a compaction did.
struct JournalTotals {
    uint64_t observations = 0; // added, written or kept
    uint64_t duplicates = 0;
    uint64_t skips = 0;
    uint64_t aged_out = 0;
    uint64_t malformed = 0;
};

// A journal's observations, with compacted rows counted out again only as they are asked for.
struct LoadedJournal {
    RowStore store;
    std::vector<size_t> ends; // for each row, how many observations it and those before it stand for
    uint64_t malformed = 0;

    size_t size() const { return ends.empty() ? 0 : ends.back(); }
    Observation at(size_t index) const;
};

// The evidence of one workspace. Any number of threads and processes may use it at once.
class Journal {
public:
    explicit Journal(Path directory);

    // Appends all of the observations, or throws and appends none. `receipts` name the report that they
    // came from: if one of them was seen before, nothing is recorded and the result is false.
    bool record(std::span<const Observation> observations, std::span<const Digest> receipts = {});
    bool record(const Batch &observations, std::span<const Digest> receipts = {});

    // For each of `wanted`, whether the journal holds a pass of that package, test and fingerprint.
    std::vector<bool> has_passed(std::span<const Observation> wanted, Cancel *cancel) const;

    LoadedJournal load(Cancel *cancel) const;
    Flakes detect(Cancel *cancel) const;

    // Adds what the journal does not hold yet, all of it or none.
    JournalTotals import_file(const Path &file, Cancel *cancel);
    // Writes one line for each observation.
    JournalTotals export_lines(const ByteSink &sink, bool with_details, Cancel *cancel) const;
    JournalTotals export_file(const Path &file, bool with_details, Cancel *cancel) const;
    // As TG_FORMAT_JSON, the lines become the items of one document.
    JournalTotals export_to(int fd, tg_format format, bool with_details, Cancel *cancel) const;
    JournalTotals compact(int64_t now_unix, Cancel *cancel);

private:
    Path directory_;
};

} // namespace tg
