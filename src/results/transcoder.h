#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace tg {

// Turns a stream in another encoding into UTF-8.
class Transcoder {
public:
    explicit Transcoder(const std::string &encoding);

    // Whether iconv knows the encoding.
    explicit operator bool() const { return converter_ != nullptr; }
    std::string convert(std::string_view bytes);

private:
    std::unique_ptr<void, int (*)(void *)> converter_;
    size_t unit_;
    std::string unfinished_;
};

} // namespace tg
