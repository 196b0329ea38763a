#pragma once

#include "flake/journal.h"
#include "flake/journal_file.h"

namespace tg {

// Merges like rows and drops those that have aged out. Detection reports the same before and after.
JournalTotals compact_journal(JournalWriter &writer, int64_t now_unix, Cancel *cancel);

// Commits, then compacts if that is due. A compaction that fails does not fail the commit.
void commit_and_tidy(JournalWriter &writer, std::span<const Digest> receipts, Cancel *cancel);

} // namespace tg
