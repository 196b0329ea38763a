// The directory of stored snapshots.
#pragma once

#include "base/findings.h"
#include "snapshot/state.h"

namespace tg::snapshot {

// `options` are a workspace's.
Path store_directory(const Options &options);
// Creates it if need be. Throws if another user could read or swap its files.
void prepare_store(const Path &directory);
// Match the files that we keep there.
Strings store_patterns(const Path &directory);

// The findings are unjudged if a domain is missing from the snapshot, which is stored all the same.
Findings save(const Snapshot &snapshot, const std::string &name, const Options &options);
Snapshot load(const std::string &name_or_file, const Options &options);
// A note for each snapshot, oldest first.
Findings list(const Options &options);
// Deletes every snapshot of that name.
void remove(const std::string &name, const Options &options);

} // namespace tg::snapshot
