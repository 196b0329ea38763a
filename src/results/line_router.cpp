#include "results/line_router.h"

namespace tg {

bool LineRouter::read_json(std::string_view line) {
    auto object = parser_.parse(line);
    if (!object && !simdjson::validate_utf8(line))
        object = parser_.parse(valid_utf8(line));
    if (!object)
        return go_json_.read_damaged(line) || meson_.read_damaged(line);
    return go_json_.read(*object) || cargo_.read(*object) || meson_.read(*object);
}

bool LineRouter::read(std::string_view line) {
    if (go_text_.busy())
        return go_text_.read(line);
    if (cargo_.busy())
        return cargo_.read(line);
    if (tap_.busy() && tap_.read(line))
        return true;
    if (line.starts_with('{') && read_json(line))
        return true;
    // An event can follow blanks, or other output that had no newline.
    const size_t event = line.find(R"({"Time":")");
    if (event != not_found && event > 0 && (go_json_.busy() || contains(line, R"(","Action":")")) &&
        read_json(line.substr(event)))
        return true;
    if (go_json_.busy())
        return go_text_.read_beside_json(line);
    return go_text_.read(line) || cargo_.read(line) || tap_.read(line);
}

void LineRouter::finish(std::string_view cut_line) {
    go_json_.finish();
    go_text_.finish(cut_line);
    cargo_.finish();
    tap_.finish();
}

} // namespace tg
