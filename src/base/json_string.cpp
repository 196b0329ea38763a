#include "base/json_string.h"

#include "base/json.h"

namespace tg {

void append_json_string(std::string &out, std::string_view text) {
    if (plain_json_prefix(text) == text.size()) {
        out += '"';
        out += text;
        out += '"';
    } else {
        out += Json::text(text).dump();
    }
}

std::string json_string(std::string_view text) {
    std::string quoted;
    append_json_string(quoted, text);
    return quoted;
}

} // namespace tg
