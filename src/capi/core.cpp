#include <truegreen/core.h>

#include <new>

#include "capi/facade.h"

namespace tg::capi {
namespace {

tg_status report(tg_error **error, tg_status status, const char *message) noexcept {
    try {
        if (error != nullptr)
            *error = new tg_error{status, message};
    } catch (const std::bad_alloc &) {
        // The status alone must do.
    }
    return status;
}

} // namespace

tg_status report_exception(tg_error **error) noexcept {
    try {
        throw;
    } catch (const Error &exception) {
        return report(error, exception.status(), exception.what());
    } catch (const std::bad_alloc &) {
        return report(error, TG_ERROR_MEMORY, "out of memory");
    } catch (const std::system_error &exception) {
        return report(error, TG_ERROR_IO, exception.what());
    } catch (const std::exception &exception) {
        return report(error, TG_ERROR_INTERNAL, exception.what());
    } catch (...) {
        return report(error, TG_ERROR_INTERNAL, "unknown exception");
    }
}

std::string system_text(tg_str text) {
    const std::string_view bytes = view(text);
    if (bytes.find('\0') != std::string_view::npos)
        fail(TG_ERROR_ARGUMENT, "'{}' holds a NUL", printable(bytes));
    return std::string(bytes);
}

Strings system_texts(const tg_str *texts, size_t count) {
    Strings strings;
    for (size_t i = 0; i < count; ++i)
        strings.push_back(system_text(record_at(texts, i, sizeof(tg_str))));
    return strings;
}

const Options &options_of(const tg_options *options) {
    static const Options defaults;
    return options != nullptr ? options->value : defaults;
}

} // namespace tg::capi

using namespace tg::capi;

const char *tg_version(void) {
    return TG_VERSION_TEXT;
}

uint32_t tg_version_number(void) {
    constexpr uint32_t parts[] = {TG_VERSION_PARTS};
    return TG_VERSION_NUMBER(parts[0], parts[1], parts[2]);
}

tg_status tg_error_status(const tg_error *error) {
    return error != nullptr ? error->status : TG_OK;
}

const char *tg_error_message(const tg_error *error) {
    return error != nullptr ? error->message.c_str() : "";
}

void tg_error_free(tg_error *error) {
    delete error;
}

tg_str tg_text_view(const tg_text *text) {
    return text != nullptr ? borrow(text->value) : borrow("");
}

void tg_text_free(tg_text *text) {
    delete text;
}

tg_status tg_cancel_new(tg_cancel **cancel, tg_error **error) {
    return create(cancel, error, [] { return tg::Cancel(); });
}

void tg_cancel_request(tg_cancel *cancel, int signal) {
    if (cancel != nullptr)
        cancel->value.request(signal);
}

uint64_t tg_cancel_progress(const tg_cancel *cancel) {
    return cancel != nullptr ? cancel->value.progress() : 0;
}

void tg_cancel_free(tg_cancel *cancel) {
    delete cancel;
}
