#include "base/json.h"

#include <cmath>
#include <new>

#include <cJSON.h>
#include <fmt/core.h>

namespace tg {

Json::Json(cJSON *node) : node_(node, cJSON_Delete) {
    if (node == nullptr)
        throw std::bad_alloc();
}

Json Json::object() {
    return Json(cJSON_CreateObject());
}

Json Json::array() {
    return Json(cJSON_CreateArray());
}

Json Json::text(std::string_view value) {
    return Json(cJSON_CreateString(valid_utf8(value).c_str()));
}

Json Json::texts(const Strings &values) {
    Json list = array();
    for (const std::string &value : values)
        list.push(text(value));
    return list;
}

// Numbers go in raw: cJSON would round them through a double and consult the locale.
Json Json::integer(int64_t value) {
    return raw(std::to_string(value));
}

Json Json::number(double value) {
    return raw(std::isfinite(value) ? fmt::format("{}", value) : "null");
}

Json Json::boolean(bool value) {
    return Json(cJSON_CreateBool(static_cast<cJSON_bool>(value)));
}

Json Json::raw(const std::string &json) {
    return Json(cJSON_CreateRaw(json.c_str()));
}

Json &Json::set(std::string_view key, Json value) {
    if (cJSON_AddItemToObject(node_.get(), valid_utf8(key).c_str(), value.node_.get()) == 0)
        throw std::bad_alloc();
    static_cast<void>(value.node_.release());
    return *this;
}

Json &Json::push(Json value) {
    cJSON_AddItemToArray(node_.get(), value.node_.release());
    return *this;
}

std::string Json::dump() const {
    const std::unique_ptr<char, void (*)(void *)> printed(cJSON_PrintUnformatted(node_.get()), cJSON_free);
    if (!printed)
        throw std::bad_alloc();
    return printed.get();
}

} // namespace tg
