#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

namespace tg {

// One gzip member, made quickly. Members can be joined into one file.
std::string gzip(std::string_view bytes);

struct Inflated {
    // Spare bytes follow the text, for parsers that read ahead.
    static constexpr size_t padding = 64;
    std::unique_ptr<char, decltype(&std::free)> data{nullptr, std::free};
    size_t size = 0;
};

// Reads every member. Throws TG_ERROR_FORMAT, or TG_ERROR_LIMIT past `limit` bytes, with `name` in the
// message.
Inflated gunzip(std::string_view bytes, size_t limit, std::string_view name);

} // namespace tg
