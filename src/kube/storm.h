// The report on a controller that keeps writing.
#pragma once

#include "base/findings.h"
#include "kube/family.h"

namespace tg::kube {

// A finding for the target, and one for each child that was written after the first pass.
std::vector<Finding> report_storm(const Family &family, const std::vector<Write> &writes, int passes);

} // namespace tg::kube
