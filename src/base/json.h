#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.h"

struct cJSON;

namespace tg {

// A JSON value to write. Any bytes are safe in it, and integers stay exact.
class Json {
public:
    static Json object();
    static Json array();
    static Json text(std::string_view value);
    static Json texts(const Strings &values);
    static Json integer(int64_t value);
    static Json number(double value);
    static Json boolean(bool value);
    // `json` must be one valid JSON value.
    static Json raw(const std::string &json);

    Json &set(std::string_view key, Json value);
    Json &set(std::string_view key, std::string_view value) { return set(key, text(value)); }
    Json &push(Json value);

    // On one line, with no newline after it.
    std::string dump() const;

private:
    explicit Json(cJSON *node);

    std::unique_ptr<cJSON, void (*)(cJSON *)> node_;
};

} // namespace tg
