#include "flake/digest_index.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace tg {

Digest digest_of(std::initializer_list<std::string_view> fields) {
    std::array<char, 1024> packed; // NOLINT(*-member-init): only the filled part is read
    size_t used = 0;
    for (const std::string_view field : fields) {
        if (used + 2 + field.size() > packed.size()) {
            Hasher hasher;
            for (const std::string_view each : fields)
                hasher.field(each);
            return hasher.digest();
        }
        packed[used++] = static_cast<char>(field.size());
        packed[used++] = static_cast<char>(field.size() >> 8);
        used += field.copy(packed.data() + used, field.size());
    }
    return hash_bytes({packed.data(), used});
}

size_t DigestIndex::insert(const Digest &digest) {
    Slot &slot = slots_[slot_of(digest)];
    if (slot.number != vacant)
        return slot.number;
    const size_t number = size();
    if (number == vacant / 2)
        fail(TG_ERROR_LIMIT, "there are more than {} distinct observations", number);
    digests_.push_back(digest);
    slot = {static_cast<uint32_t>(digest.low), static_cast<uint32_t>(number)};
    if (size() * 2 > slots_.size())
        grow();
    return number;
}

void DigestIndex::grow() {
    std::vector<Slot> larger(slots_.size() * 2);
    const size_t mask = larger.size() - 1;
    for (const Slot &slot : slots_) {
        if (slot.number == vacant)
            continue;
        size_t at = slot.bits & mask;
        while (larger[at].number != vacant)
            at = (at + 1) & mask;
        larger[at] = slot;
    }
    slots_ = std::move(larger);
}

} // namespace tg
