#pragma once

#include <truegreen/journal.h>

#include "flake/journal.h"

struct tg_journal {
    tg::Journal value;
};
struct tg_observations {
    tg::LoadedJournal value;
};
struct tg_flakes {
    tg::Flakes value;
};
