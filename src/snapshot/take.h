#pragma once

#include "snapshot/domains.h"

namespace tg::snapshot {

Context make_context(const Workspace &workspace, Scope scope, Cancel *cancel, std::string marker = "");

// A snapshot with no domain collected yet.
Snapshot blank_snapshot(const Scope &scope);

Snapshot take(const Options &options, Cancel *cancel);

// With the scope of `earlier`, whose stat data the option "quick" trusts.
Snapshot retake(const Snapshot &earlier, const Options &options, Cancel *cancel);

// Adds a domain that the caller collected.
void supply(Snapshot &snapshot, const std::string &name, Domain domain);

} // namespace tg::snapshot
