#pragma once

#include <optional>

#include "base/cancel.h"
#include "base/text.h"

namespace tg::forge {

struct TrialMerge {
    std::string url;
    std::string header; // sent to that URL alone
    std::string base;   // a branch
    std::string head_ref;
    std::string head;
};

// Merges in a scratch clone that fetches only the files it must compare. Empty if the merge is clean, and
// nullopt if it could not be tried. It runs git, because libgit2 has no partial clones and no timeouts.
std::optional<Strings> conflicting_files(const TrialMerge &trial, Cancel *cancel);

} // namespace tg::forge
