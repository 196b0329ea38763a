#include "base/hash.h"

#include <endian.h>
#include <new>
#include <unistd.h>

#include <xxhash.h>

#include "base/error.h"

namespace tg {

std::string Digest::hex() const {
    return fmt::format("{:016x}{:016x}", high, low);
}

Digest hash_bytes(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.high64, hash.low64};
}

Digest random_digest() {
    Digest digest;
    if (getentropy(&digest, sizeof digest) != 0)
        fail_errno("read", "random bytes");
    return digest;
}

Hasher::Hasher() : state_(XXH3_createState(), [](XXH3_state_s *state) { XXH3_freeState(state); }) {
    if (!state_)
        throw std::bad_alloc();
    XXH3_128bits_reset(state_.get());
}

Hasher &Hasher::bytes(std::string_view data) {
    XXH3_128bits_update(state_.get(), data.data(), data.size());
    return *this;
}

Hasher &Hasher::field(std::string_view value) {
    number(value.size());
    return bytes(value);
}

Hasher &Hasher::field(const Digest &value) {
    number(value.high);
    number(value.low);
    return *this;
}

Digest Hasher::digest() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
    return {hash.high64, hash.low64};
}

void Hasher::number(uint64_t value) {
    const uint64_t portable = htole64(value);
    XXH3_128bits_update(state_.get(), &portable, sizeof portable);
}

} // namespace tg
