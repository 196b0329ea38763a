#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/files.h"

namespace tg {

using Labels = std::map<std::string, std::string>;

struct QuarantineEntry {
    std::string package;
    std::string test; // a test with all its subtests, or one subtest with those beneath it
    std::string note{};
    std::string owner{};
    std::string ticket{};
    Labels variant{}; // it applies only to runs that have all of these labels
    int64_t added_unix = 0;
    int64_t expires_unix = 0; // 0 for never

    bool has_expired(int64_t now_unix) const { return expires_unix != 0 && expires_unix <= now_unix; }
};

class Quarantine {
public:
    // A missing file is an empty list. One that does not parse is an error.
    static Quarantine load(const Path &file);

    // The entry that names exactly this test under these labels, in any spelling of its identity. An
    // unexpired entry is preferred; null if there is none at all.
    const QuarantineEntry *find(std::string_view package, std::string_view test, const Labels &labels,
                                int64_t now_unix) const;
};

} // namespace tg
