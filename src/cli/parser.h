#pragma once

#include "subcommands.h"

namespace cli {

// Fills `invocation` and returns the chosen subcommand, or null after printing help or the version.
// Throws on a usage error.
const Subcommand *parse_command_line(const Strings &words, const Subcommands &subcommands,
                                     Invocation &invocation);

} // namespace cli
