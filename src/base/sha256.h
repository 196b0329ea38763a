#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace tg {

class Sha256 {
public:
    Sha256();

    Sha256 &bytes(std::string_view data);
    // Ends the stream.
    std::string hex();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st *)> state_;
};

} // namespace tg
