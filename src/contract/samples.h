// The values that cases are made of. Each sample has one trait, so that a failure points at its cause.
#pragma once

#include <cstdint>
#include <random>
#include <span>

#include "base/fields.h"
#include "base/text.h"

namespace tg::contract {

// The same on every platform, which the standard distributions are not.
class Random {
public:
    Random(int64_t seed, std::string_view purpose);

    int64_t below(int64_t bound) { return static_cast<int64_t>(engine_() % bound); }
    int64_t between(int64_t low, int64_t high) { return low + below(high - low + 1); }
    bool one_in(int64_t times) { return below(times) == 0; }
    template <typename Items>
    auto pick(const Items &items) {
        return items[below(std::ssize(items))];
    }
    std::string uuid();

private:
    std::mt19937_64 engine_;
};

// In lower case: a uuid column rightly takes the other case for the same id.
bool is_uuid(std::string_view id);

// RFC 3339, that many seconds after a fixed start.
std::string time_at(int64_t seconds);

const Strings &text_samples();
const Strings &json_samples();

// Past the sizes at which stores commonly cut: 255, 4,000 and 65,535 bytes, and 1 and 2 MiB.
Strings long_texts();
Strings long_json();

// Groups of different ids that a careless store takes for one.
std::vector<Strings> confusable_ids(Random &random);

// A few sessions for a random sequence: mostly UUIDs.
Strings random_sessions(Random &random);
std::string random_text(Random &random);
// Sometimes null.
Field::Value random_json(Random &random);

} // namespace tg::contract
