// The calls that only read, answered over HTTP.
#pragma once

#include "base/fields.h"
#include "kube/api.h"

namespace tg::kube {

Fields answer_get(Api &api, const std::vector<Fields> &rows);
Fields answer_list(Api &api, const Fields &call);
Fields answer_history(Api &api, const std::vector<Fields> &rows);

// Whether the kind's CustomResourceDefinition, if it can be read, declares status.observedGeneration.
bool declares_observed_generation(Api &api, const Resource &resource);

} // namespace tg::kube
