// The two judges. They do no I/O: truegreen/kube.h lists the calls that they make.
#pragma once

#include "base/findings.h"
#include "base/task.h"
#include "kube/object.h"

namespace tg::kube {

// Both throw TG_ERROR_ARGUMENT at once for options out of range.
Task<Findings> check_apply(const Options &options);

struct Target {
    ObjectName name;
    // Its type declares status.observedGeneration, so one that is missing has not caught up.
    bool reports_generation = false;
};

Task<Findings> check_convergence(const Target &target, const Options &options);

// The merge patch that wakes a running controller. Without a value, it removes the annotation again.
constexpr std::string_view nudge_annotation = "truegreen-nudge";
std::string nudge_patch(const std::optional<std::string> &value);

} // namespace tg::kube
