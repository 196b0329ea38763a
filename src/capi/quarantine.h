#pragma once

#include <memory>

#include <truegreen/quarantine.h>

#include "flake/quarantine.h"
#include "flake/text_store.h"

namespace tg::capi {

// The arrays that a quarantine's getters lend.
struct QuarantineArrays {
    TextStore text;
    std::vector<std::vector<tg_str>> variants; // one for each entry
    std::vector<std::pair<tg_str, std::vector<tg_str>>> blocked;
};

} // namespace tg::capi

struct tg_quarantine {
    tg::Quarantine value;
    tg::Path path;
    std::unique_ptr<tg::FileLock> lock;
    tg::capi::QuarantineArrays arrays;
};
