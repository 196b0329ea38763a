#include "results/tap_lines.h"

#include <algorithm>

#include "results/report.h"
#include "results/scan.h"

namespace tg {
namespace {

bool starts_with_any_case(std::string_view text, std::string_view lower) {
    return std::ranges::equal(text.substr(0, lower.size()), lower,
                              [](char c, char wanted) { return (c | 0x20) == wanted; });
}

// Applies what follows a "#", and says whether it was a directive.
bool apply_directive(std::string_view text, TapPoint &point) {
    consume_blanks(text);
    const bool failed = is_failure(point.outcome);
    const bool is_whole_word = text.size() <= 4 || !is_word_byte(text[4]);
    // "# Skipped: why" is a skip too, but a failure needs the exact word to be set aside.
    if (starts_with_any_case(text, "skip") && (is_whole_word || !failed)) {
        point.outcome = TG_OUTCOME_SKIP;
        consume_word(text);
        // cmocka writes "not ok 1 # SKIP name".
        if (failed && trim(point.name).empty())
            point.name = text;
    } else if (starts_with_any_case(text, "todo") && is_whole_word) {
        point.outcome = failed ? TG_OUTCOME_SKIP : TG_OUTCOME_PASS;
    } else if (consume(text, "time=")) {
        point.seconds = parse_seconds(text) / (text.ends_with("ms") ? 1000 : 1);
    } else if (failed && text.starts_with("timeout after ")) {
        point.outcome = TG_OUTCOME_TIMEOUT;
    } else {
        return false;
    }
    return true;
}

} // namespace

std::optional<TapPoint> parse_tap_point(std::string_view line) {
    TapPoint point;
    point.outcome = consume(line, "not ") ? TG_OUTCOME_FAIL : TG_OUTCOME_PASS;
    if (!consume(line, "ok") || (consume_blanks(line) == 0 && !line.empty()))
        return std::nullopt;
    std::string_view rest = line;
    if (const auto number = consume_count(rest); number && (rest.empty() || !is_word_byte(rest[0]))) {
        point.number = number;
        line = rest;
    }
    line = trim(line);
    point.opens_block = consume_suffix(line, " {");
    if (line == "-" || line.starts_with("- "))
        line.remove_prefix(1);
    for (size_t i = 0; i < line.size(); ++i) {
        if (line[i] == '\\' && i + 1 < line.size() && (line[i + 1] == '#' || line[i + 1] == '\\'))
            ++i;
        else if (line[i] == '#' && (i == 0 || is_blank(line[i - 1])) &&
                 apply_directive(line.substr(i + 1), point))
            break;
        point.name += line[i];
    }
    point.name = std::string(trim(point.name));
    return point;
}

std::optional<size_t> parse_tap_plan(std::string_view line) {
    if (!consume(line, "1.."))
        return std::nullopt;
    const auto count = consume_count(line);
    line = trim(line);
    return line.empty() || line.starts_with('#') || line.starts_with("todo ") ? count : std::nullopt;
}

} // namespace tg
