// Changes as findings, and findings as one unified diff per domain.
#pragma once

#include "base/findings.h"
#include "snapshot/state.h"

namespace tg::snapshot {

// `blame` follows the verb, as in "added by test X".
Finding describe(const Change &change, std::string_view blame);

// Concludes the findings, and adds the counter "changed" and the field "report".
void conclude_with_report(Findings &findings, const Options &options, bool judged);

} // namespace tg::snapshot
