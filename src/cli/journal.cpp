#include "subcommands.h"

namespace cli {

Subcommands journal_subcommands() {
    return {};
}

} // namespace cli
