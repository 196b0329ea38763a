#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include <fmt/core.h>
#include <truegreen/core.h>

namespace tg {

// The only exception that the library throws on purpose. The facade turns it into a status.
class Error : public std::runtime_error {
public:
    Error(tg_status status, const std::string &message) : std::runtime_error(message), status_(status) {}
    tg_status status() const { return status_; }

private:
    tg_status status_;
};

template <typename... Args>
[[noreturn]] void fail(tg_status status, fmt::format_string<Args...> format, Args &&...args) {
    throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

// Throws "cannot ACTION SUBJECT: CAUSE".
[[noreturn]] inline void fail_errno(std::string_view action, std::string_view subject, int code = errno) {
    fail(code == ENOENT ? TG_ERROR_NOT_FOUND : TG_ERROR_IO, "cannot {} {}: {}", action, subject,
         std::generic_category().message(code));
}

} // namespace tg
