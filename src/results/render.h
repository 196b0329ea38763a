#pragma once

#include "results/report.h"

namespace tg {

// As text, JSON or JUnit. A `summary` in text or JSON has the counts and problems only.
std::string render(const Report &report, tg_format format, bool summary);

} // namespace tg
