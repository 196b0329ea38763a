#include "base/gzip.h"

#include <algorithm>
#include <cstring>

#include <libdeflate.h>

#include "base/error.h"

namespace tg {
namespace {

template <typename T, typename Free>
std::unique_ptr<T, Free> own(T *allocated, Free free) {
    if (allocated == nullptr)
        throw std::bad_alloc();
    return {allocated, free};
}

void reserve(Inflated &text, size_t capacity) {
    auto grown =
        own(static_cast<char *>(std::realloc(text.data.get(), capacity + Inflated::padding)), &std::free);
    (void)text.data.release();
    text.data = std::move(grown);
}

} // namespace

std::string gzip(std::string_view bytes) {
    const auto compressor = own(libdeflate_alloc_compressor(1), &libdeflate_free_compressor);
    std::string member(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()), '\0');
    member.resize(
        libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), member.data(), member.size()));
    member.shrink_to_fit();
    return member;
}

Inflated gunzip(std::string_view bytes, size_t limit, std::string_view name) {
    if (!bytes.starts_with("\x1f\x8b"))
        fail(TG_ERROR_FORMAT, "{} is {}", name, bytes.empty() ? "empty" : "not a gzip file");
    const auto decompressor = own(libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
    Inflated text;
    size_t capacity = std::min(limit, bytes.size() * 8);
    reserve(text, capacity);
    while (!bytes.empty()) {
        size_t taken = 0;
        size_t given = 0;
        const libdeflate_result result =
            libdeflate_gzip_decompress_ex(decompressor.get(), bytes.data(), bytes.size(),
                                          text.data.get() + text.size, capacity - text.size, &taken, &given);
        if (result == LIBDEFLATE_SUCCESS) {
            bytes.remove_prefix(taken);
            text.size += given;
        } else if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
            fail(TG_ERROR_FORMAT, "{} is corrupt or truncated: it does not decompress", name);
        } else if (capacity == limit) {
            fail(TG_ERROR_LIMIT, "{} decompresses to more than the limit of {} bytes", name, limit);
        } else {
            reserve(text, capacity = std::min(limit, capacity * 4));
        }
    }
    std::memset(text.data.get() + text.size, 0, Inflated::padding);
    return text;
}

} // namespace tg
