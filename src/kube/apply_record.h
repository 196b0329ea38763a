// The evidence about one object over its applies, and the findings that follow from it.
#pragma once

#include "base/fields.h"
#include "base/findings.h"
#include "kube/apply_effect.h"
#include "kube/explain.h"

namespace tg::kube {

struct ApplyRecord {
    enum class State {
        open,     // the last apply did not show it to be a no-op
        settled,  // it did
        violated, // no further apply is needed
        unjudged
    };

    ObjectName name;
    Value payload;   // as last applied
    Value stored{};  // what that returned
    Instant ready{}; // from when an apply falls in a later second than our last write
    State state = State::open;
    bool has_moved = false;
    int bumps = 0;
    int certain_bumps = 0;                // those with no room for an unseen writer
    std::map<std::string, int> takings{}; // how often fields were taken from each manager
    std::vector<Finding> findings{};

    bool is_decided() const { return state == State::violated || state == State::unjudged; }
    std::string subject() const { return (stored.is_set() ? name_of(stored) : name).subject(); }
};

// The apply that is being recorded.
struct ApplyRound {
    int number;
    const std::string &manager;
    const Secrets &secrets;
};

void record_first(ApplyRecord &record, const ApplyRound &round, const Value &existing);
// `is_close`: the object was seen just before this apply.
void record_effect(ApplyRecord &record, const ApplyRound &round, const Effect &effect, bool is_close);
// The server refused `payload`. `row` is the client's answer.
void record_refusal(ApplyRecord &record, const ApplyRound &round, const Value &payload, const Fields &row);
// There will be no more applies.
void close_record(ApplyRecord &record, int applies);

} // namespace tg::kube
