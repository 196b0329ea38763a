#pragma once

#include "invocation.h"

namespace cli {

using Subcommands = std::vector<Subcommand>;

Subcommands gate_subcommands();
Subcommands report_subcommands();
Subcommands journal_subcommands();
Subcommands quarantine_subcommands();
Subcommands kube_subcommands();
Subcommands snapshot_subcommands();
Subcommands contract_subcommands();
Subcommands babysit_subcommands();
Subcommands manual_subcommands();
Subcommands completion_subcommands();

Subcommands all_subcommands();

// Reads the argument REPORT.
Owned<tg_report> read_reports(const Invocation &invocation);

} // namespace cli
