// Which tests ran together. It is part of a fingerprint, so that a test run alone never conflicts with
// itself in its suite.
#pragma once

#include <map>
#include <vector>

#include "results/identity.h"
#include "results/report.h"
#include "workspace/fingerprint.h"

namespace tg {

struct Selection {
    std::string common{};
    std::map<std::string, std::string> by_package{};

    const std::string &of(const std::string &package) const {
        const auto found = by_package.find(package);
        return found != by_package.end() ? found->second : common;
    }
};

std::string name_selection(const std::vector<TestId> &tests);

// For a run whose command we do not understand, the tests in its report are the selection.
Selection infer_selection(const Report &report, const Fingerprints &fingerprints);

} // namespace tg
