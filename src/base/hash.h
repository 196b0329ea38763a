#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace tg {

// An XXH3-128 value.
struct Digest {
    uint64_t high = 0;
    uint64_t low = 0;

    std::string hex() const;
    auto operator<=>(const Digest &) const = default;
};

Digest hash_bytes(std::string_view bytes);

// Unique, for naming runs and scratch files.
Digest random_digest();

class Hasher {
public:
    Hasher();

    // Continues the stream: how it is cut into calls makes no difference.
    Hasher &bytes(std::string_view data);
    // Adds a delimited value, so that ("ab", "c") differs from ("a", "bc").
    Hasher &field(std::string_view value);
    Hasher &field(const Digest &value);

    Digest digest() const;

private:
    void number(uint64_t value);

    std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s *)> state_;
};

} // namespace tg
