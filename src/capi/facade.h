// What every file of the facade shares: the exception guard, and conversions to and from C.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include <truegreen/core.h>

#include "base/cancel.h"
#include "base/error.h"
#include "base/findings.h"
#include "base/options.h"

struct tg_error {
    tg_status status;
    std::string message;
};
struct tg_text {
    std::string value;
};
struct tg_cancel {
    tg::Cancel value;
};
struct tg_options {
    tg::Options value;
};
struct tg_findings {
    tg::Findings value;
};

namespace tg::capi {

// Translates the exception that is being handled.
tg_status report_exception(tg_error **error) noexcept;

template <typename Body>
tg_status guard(tg_error **error, Body &&body) noexcept {
    if (error != nullptr)
        *error = nullptr;
    try {
        body();
        return TG_OK;
    } catch (...) {
        return report_exception(error);
    }
}

template <typename T>
T &required(T *pointer, std::string_view name) {
    if (pointer == nullptr)
        fail(TG_ERROR_ARGUMENT, "the argument '{}' is NULL", name);
    return *pointer;
}

// Stores a new handle around what `make` returns, or NULL on failure.
template <typename Handle, typename Make>
tg_status create(Handle **out, tg_error **error, Make &&make) noexcept {
    return guard(error, [&] {
        required(out, "out") = nullptr;
        *out = new Handle{make()};
    });
}

inline std::string_view view(tg_str text) {
    if (text.data == nullptr && text.size != 0)
        fail(TG_ERROR_ARGUMENT, "a text has a size but no data");
    return {text.data == nullptr ? "" : text.data, text.size};
}

// For paths and command words, which the system would cut short at a NUL.
std::string system_text(tg_str text);
Strings system_texts(const tg_str *texts, size_t count);

inline tg_str borrow(std::string_view text) {
    return {text.data(), text.size()};
}

const Options &options_of(const tg_options *options);

inline Cancel *cancel_of(tg_cancel *cancel) {
    return cancel != nullptr ? &cancel->value : nullptr;
}

// Fills a batch from `make(index)`. A caller built with a shorter or longer struct gets the shared part.
template <typename Record, typename Make>
size_t fill(size_t total, size_t first, Record *out, size_t count, size_t stride, Make &&make) noexcept {
    if (out == nullptr || stride == 0 || first >= total)
        return 0;
    count = std::min(count, total - first);
    const size_t shared = std::min(stride, sizeof(Record));
    auto *slot = reinterpret_cast<char *>(out);
    for (size_t i = 0; i < count; ++i, slot += stride) {
        const Record record = make(first + i);
        std::memcpy(slot, &record, shared);
        std::memset(slot + shared, 0, stride - shared);
    }
    return count;
}

// Reads one record of a caller's batch. Members that the caller's struct lacks are zero.
template <typename Record>
Record record_at(const Record *records, size_t index, size_t stride) {
    if (records == nullptr || stride == 0)
        fail(TG_ERROR_ARGUMENT, "a batch needs records and a stride");
    Record record{};
    std::memcpy(&record, reinterpret_cast<const char *>(records) + index * stride,
                std::min(stride, sizeof record));
    return record;
}

} // namespace tg::capi
