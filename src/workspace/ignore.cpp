#include "workspace/ignore.h"

#include <algorithm>

#include "workspace/file_set.h"

namespace tg {
namespace {

std::string_view without_trailing_spaces(std::string_view line) {
    size_t end = 0;
    for (size_t i = 0; i < line.size(); ++i) {
        if (line[i] == '\\')
            end = ++i + 1;
        else if (line[i] != ' ')
            end = i + 1;
    }
    return line.substr(0, end);
}

} // namespace

IgnoreRules::IgnoreRules(const Path &file, size_t depth) : depth_(depth) {
    const std::string bytes = read_if_regular(file);
    std::string_view text = bytes;
    consume(text, "\xef\xbb\xbf");
    for (const std::string_view line : split(text, '\n'))
        add(line);
    std::ranges::reverse(rules_);
}

void IgnoreRules::add(std::string_view line) {
    if (line.ends_with('\r'))
        line.remove_suffix(1);
    line = without_trailing_spaces(line);
    if (line.starts_with('#'))
        return;
    const bool negated = consume(line, "!");
    const bool only_directories = line.ends_with('/');
    if (only_directories)
        line.remove_suffix(1);
    const bool anchored = contains(line, "/");
    consume(line, "/");
    if (!line.empty())
        rules_.push_back({Glob(line), negated, only_directories, anchored});
}

std::optional<bool> IgnoreRules::ignores(std::span<const std::string_view> names, bool is_directory) const {
    for (const Rule &rule : rules_)
        if ((is_directory || !rule.only_directories) &&
            rule.glob.matches(rule.anchored ? names.subspan(depth_) : names.last(1)))
            return !rule.negated;
    return std::nullopt;
}

} // namespace tg
