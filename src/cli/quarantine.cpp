#include "subcommands.h"

namespace cli {

Subcommands quarantine_subcommands() {
    return {};
}

} // namespace cli
