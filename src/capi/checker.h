// Make one with `create(checker, error, [&] { return tg::Checker(check(...), options); })`.
#pragma once

#include <array>

#include <truegreen/checker.h>

#include "base/checker.h"
#include "capi/facade.h"

struct tg_checker {
    // A lane's action, as C sees it.
    struct View {
        tg_action action{};
        std::vector<tg_field> fields;
    };

    tg::Checker value;
    std::array<View, TG_MAX_LANES + 1> views{};
};
