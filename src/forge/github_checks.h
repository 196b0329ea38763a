#pragma once

#include "forge/rest_forge.h"

namespace tg::forge {

// A commit's check runs, read in the light of their suites and workflow runs. `root` is /repos/OWNER/NAME.
Checks github_check_runs(net::Rest &api, const std::string &root, const std::string &commit,
                         const std::string &only_on);

} // namespace tg::forge
