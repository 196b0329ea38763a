#include "results/go_lines.h"

#include <algorithm>

#include "results/scan.h"

namespace tg {
namespace {

// "0.01s", or "0.01 seconds" from old versions.
bool is_go_duration(std::string_view text) {
    const auto is_numeric = [](char c) { return is_digit(c) || c == '.' || c == '-'; };
    return (consume_suffix(text, " seconds") || consume_suffix(text, "s")) && !text.empty() &&
           std::ranges::all_of(text, is_numeric);
}

} // namespace

std::optional<GoResultLine> parse_go_result(std::string_view line) {
    consume_suffix(line, "\n");
    std::string_view duration;
    const size_t bracket = line.ends_with("s)") ? line.rfind(" (") : not_found;
    if (bracket != not_found) {
        duration = line.substr(bracket + 2, line.size() - bracket - 3);
        line = line.substr(0, bracket);
    }
    // Only a benchmark's result has no duration.
    if (bracket != not_found ? !is_go_duration(duration) : !line.starts_with("--- "))
        return std::nullopt;
    const std::string_view name = line.substr(line.rfind(' ') + 1);
    if (name.empty() || (bracket == not_found && !name.starts_with("Benchmark")))
        return std::nullopt;
    line.remove_suffix(name.size());
    const tg_outcome outcome = consume_suffix(line, "--- PASS: ")   ? TG_OUTCOME_PASS
                               : consume_suffix(line, "--- FAIL: ") ? TG_OUTCOME_FAIL
                               : consume_suffix(line, "--- SKIP: ") ? TG_OUTCOME_SKIP
                                                                    : TG_OUTCOME_UNKNOWN;
    if (outcome == TG_OUTCOME_UNKNOWN)
        return std::nullopt;
    return GoResultLine{line, name, outcome, parse_seconds(duration)};
}

std::optional<GoPackageLine> parse_go_package(std::string_view line) {
    const bool failed = consume(line, "FAIL");
    const bool passed = !failed && consume(line, "ok");
    const bool untested = !failed && !passed && consume(line, "?");
    const bool tabbed = line.starts_with('\t');
    if (consume_blanks(line) < 2 && !tabbed)
        return std::nullopt;
    if (!failed && !passed && !untested && !(tabbed && contains(line, "\t\tcoverage: ")))
        return std::nullopt;
    const std::string_view name = consume_word(line);
    if (std::ranges::all_of(name, is_digit))
        return std::nullopt;
    if (failed && (line.starts_with("[build failed]") || line.starts_with("[setup failed]")))
        return GoPackageLine{std::string(name), GoEnd::build_failed, false};
    const bool cached = line.starts_with("(cached)");
    if (failed || passed ? !cached && !is_go_duration(consume_word(line))
                         : untested && !line.starts_with("[no test files]"))
        return std::nullopt;
    return GoPackageLine{std::string(name), failed ? GoEnd::failed : GoEnd::passed, cached};
}

} // namespace tg
