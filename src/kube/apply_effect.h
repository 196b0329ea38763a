// What a later apply did to an object, told apart from what other writers did meanwhile.
#pragma once

#include "kube/changes.h"

namespace tg::kube {

struct Reapply {
    const std::string &manager;
    const Value &previous_payload;
    const Value &payload;
    const Value &previous; // what the previous apply returned
    const Value &before;   // the latest version known to precede `after`
    const Value &after;    // what this apply returned
    bool one_write;        // a history shows nothing between `before` and `after`
};

struct Effect {
    enum class Kind {
        none,
        obscured, // another writer's change may hide one of ours
        bump,     // a write that changed none of the payload's fields
        restored, // a write that undid another writer's change
        changed
    };
    Kind kind = Kind::none;
    Changes changes{};
    Strings rivals{}; // who had made the change that was undone
};

Effect effect_of(const Reapply &apply);

} // namespace tg::kube
