#pragma once

#include "flake/detection.h"
#include "flake/quarantine.h"

namespace tg {

std::string render(const Flakes &flakes, const Quarantine &quarantine, tg_format format, int64_t now_unix);
std::string render(const Quarantine &quarantine, tg_format format, int64_t now_unix);

} // namespace tg
