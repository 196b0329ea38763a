#include "subcommands.h"

namespace cli {

Subcommands gate_subcommands() {
    return {};
}

} // namespace cli
