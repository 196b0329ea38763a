#include "subcommands.h"

namespace cli {

Subcommands report_subcommands() {
    return {};
}

} // namespace cli
