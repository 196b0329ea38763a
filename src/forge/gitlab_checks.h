#pragma once

#include "forge/rest_forge.h"

namespace tg::forge {

// A commit's pipelines, with each failed one replaced by its failed jobs. `root` is /projects/ID.
Checks gitlab_pipelines(net::Rest &api, const std::string &root, const std::string &commit, int64_t request,
                        const std::string &only_on);

// One report for each suite of a pipeline's test report.
std::vector<Report> gitlab_reports(net::Rest &api, const std::string &root, int64_t pipeline);

} // namespace tg::forge
