// Linearizability without search, which is possible because no value is written twice.
#pragma once

#include <functional>
#include <span>

#include <truegreen/contract.h>

#include "base/findings.h"

namespace tg::contract {

using History = std::span<const tg_history_call>;

struct Anomaly {
    std::string kind;
    std::string words;
    std::vector<size_t> calls; // those that cannot all be true, by their place in the history
};

// A log's only fault is that an append showed up behind a later one that had already been read, as happens
// when a sequence number is drawn before the commit. Nothing acknowledged was missed.
constexpr std::string_view late_append = "late-append";

// nullopt if the history is linearizable. truegreen/contract.h says what it must hold.
std::optional<Anomaly> find_anomaly(tg_history_kind kind, History history);

// `name_of` says what the call at a place in the history was.
Finding finding_of(const Anomaly &anomaly, History history,
                   const std::function<std::string(size_t)> &name_of);

Findings check_history(tg_history_kind kind, History history);

} // namespace tg::contract
