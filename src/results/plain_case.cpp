#include "results/plain_case.h"

#include <algorithm>
#include <array>
#include <utility>

#include "results/scan.h"

namespace tg {
namespace {

constexpr size_t most_attributes = 12;

struct PlainCase {
    std::array<std::string_view, 2 * most_attributes> parts; // names and values in turn
    size_t part_count = 0;
    size_t lines = 0;
};

void skip_spaces(std::string_view &text, size_t &lines) {
    for (; !text.empty() && static_cast<unsigned char>(text[0]) <= ' '; text.remove_prefix(1))
        lines += static_cast<size_t>(text[0] == '\n');
}

// XML would change these bytes, or refuse them.
bool needs_parser(std::string_view value) {
    unsigned char found = 0;
    for (const char c : value)
        found |= static_cast<unsigned char>((c == '&') | (c == '<') | (static_cast<unsigned char>(c) < ' '));
    return found != 0;
}

bool consume_case(std::string_view &text, PlainCase &item) {
    skip_spaces(text, item.lines);
    if (!consume(text, case_start))
        return false;
    for (;;) {
        skip_spaces(text, item.lines);
        const size_t name =
            std::ranges::find_if(text, [](char c) { return c < 'a' || c > 'z'; }) - text.begin();
        if (name == 0)
            break;
        const size_t end = text.substr(name).starts_with("=\"") ? text.find('"', name + 2) : not_found;
        if (end == not_found || item.part_count == item.parts.size())
            return false;
        item.parts[item.part_count++] = text.substr(0, name);
        item.parts[item.part_count++] = text.substr(name + 2, end - name - 2);
        if (needs_parser(item.parts[item.part_count - 1]))
            return false;
        text.remove_prefix(end + 1);
    }
    if (consume(text, "/>"))
        return true;
    if (!consume(text, ">"))
        return false;
    skip_spaces(text, item.lines);
    return consume(text, "</testcase>");
}

} // namespace

size_t read_plain_cases(std::span<char> text, XmlStream::Handler &handler, size_t &lines) {
    std::string_view rest(text.data(), text.size());
    std::array<const char *, 2 * most_attributes + 1> attributes{};
    PlainCase item;
    for (std::string_view ahead = rest; consume_case(ahead, item); rest = ahead) {
        for (size_t i = 0; i < item.part_count; ++i) {
            attributes[i] = item.parts[i].data();
            text[item.parts[i].data() + item.parts[i].size() - text.data()] = '\0';
        }
        attributes[std::exchange(item.part_count, 0)] = nullptr;
        lines += std::exchange(item.lines, 0);
        handler.open("testcase", attributes.data());
        handler.close();
    }
    return text.size() - rest.size();
}

} // namespace tg
