#pragma once

#include "flake/journal.h"

namespace tg {

// Adds a file's JSON lines to the journal in `directory`, less what that already holds.
JournalTotals import_lines(const Path &file, const Path &directory, Cancel *cancel);

} // namespace tg
