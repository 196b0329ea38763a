#include "base/sha256.h"

#include <array>

#include <fmt/format.h>
#include <openssl/evp.h>

#include "base/error.h"

namespace tg {
namespace {

void check(bool succeeded) {
    if (!succeeded)
        fail(TG_ERROR_INTERNAL, "libcrypto could not compute a SHA-256");
}

} // namespace

Sha256::Sha256() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    check(state_ && EVP_DigestInit_ex(state_.get(), EVP_sha256(), nullptr) == 1);
}

Sha256 &Sha256::bytes(std::string_view data) {
    check(EVP_DigestUpdate(state_.get(), data.data(), data.size()) == 1);
    return *this;
}

std::string Sha256::hex() {
    std::array<unsigned char, 32> digest{};
    check(EVP_DigestFinal_ex(state_.get(), digest.data(), nullptr) == 1);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace tg
