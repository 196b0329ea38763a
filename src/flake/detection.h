#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "flake/line_reader.h"
#include "flake/row.h"

namespace tg {

// All that was seen of one test at a fingerprint where it both passed and failed.
struct Evidence {
    std::string_view package;
    std::string_view test;
    std::string_view fingerprint;
    std::string_view detail;       // of the latest failure that had any
    std::vector<tg_str> sources{}; // sorted; as the C API lends them
    int64_t passes = 0;
    int64_t fails = 0;
    int64_t first_unix = INT64_MAX;
    int64_t last_unix = INT64_MIN;
    bool suspected = true; // the passes and the failures are all from different trees
};

struct Flake {
    std::string_view package;
    std::string_view test;
    std::span<const Evidence *const> evidence; // by fingerprint
    int64_t passes = 0;
    int64_t fails = 0;
    int64_t last_unix = INT64_MIN;
    bool suspected = true; // all of its evidence is
};

struct Flakes {
    std::vector<Flake> tests; // by package, then test
    uint64_t malformed = 0;

    // What `tests` points into, in one part for each thread that gathered it.
    struct Part {
        std::deque<Evidence> evidence;
        TextStore text;
    };
    std::vector<std::unique_ptr<Part>> parts;
    std::vector<const Evidence *> order;
};

Flakes detect_flakes(const Batch &observations, int64_t now_unix);
Flakes detect_flakes(const Extent &rows, Cancel *cancel);

} // namespace tg
