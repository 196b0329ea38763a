#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "base/hash.h"

namespace tg {

// Names a tuple of texts. Much cheaper than a Hasher when they are short.
Digest digest_of(std::initializer_list<std::string_view> fields);

inline std::string_view bytes_of(const Digest &digest) {
    return {reinterpret_cast<const char *>(&digest), sizeof digest};
}

// Numbers distinct digests from zero, so that millions of values can live in plain vectors.
class DigestIndex {
public:
    // The digest's number, which is the previous size() if it is new.
    size_t insert(const Digest &digest);

    std::optional<size_t> find(const Digest &digest) const {
        const uint32_t number = slots_[slot_of(digest)].number;
        return number == vacant ? std::nullopt : std::optional<size_t>(number);
    }

    size_t size() const { return digests_.size(); }

private:
    static constexpr uint32_t vacant = UINT32_MAX;
    struct Slot {
        uint32_t bits = 0; // of the digest: enough to place it, and to spare most misses a second lookup
        uint32_t number = vacant;
    };

    size_t slot_of(const Digest &digest) const {
        const auto bits = static_cast<uint32_t>(digest.low);
        const size_t mask = slots_.size() - 1;
        size_t at = bits & mask;
        while (slots_[at].number != vacant &&
               (slots_[at].bits != bits || digests_[slots_[at].number] != digest))
            at = (at + 1) & mask;
        return at;
    }
    void grow();

    std::vector<Slot> slots_ = std::vector<Slot>(1024);
    std::vector<Digest> digests_;
};

// A value for each digest, in order of first appearance.
template <typename Value>
class DigestMap {
public:
    Value &operator[](const Digest &digest) {
        const size_t number = index_.insert(digest);
        return number == values_.size() ? values_.emplace_back() : values_[number];
    }

    const Value *find(const Digest &digest) const {
        const std::optional<size_t> number = index_.find(digest);
        return number ? &values_[*number] : nullptr;
    }
    Value *find(const Digest &digest) {
        const std::optional<size_t> number = index_.find(digest);
        return number ? &values_[*number] : nullptr;
    }

    std::vector<Value> &values() { return values_; }
    const std::vector<Value> &values() const { return values_; }

private:
    DigestIndex index_;
    std::vector<Value> values_;
};

} // namespace tg
