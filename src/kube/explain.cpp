#include "kube/explain.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace tg::kube {
namespace {

constexpr size_t shortest_secret = 6; // shorter ones would match by chance
constexpr size_t most_changes_shown = 10;
constexpr size_t longest_shown = 160;
constexpr size_t context_shown = 60;

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word_character(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

size_t common_prefix(std::string_view a, std::string_view b) {
    return std::ranges::mismatch(a, b).in1 - a.begin();
}

// The run of letters and digits at a position.
std::string_view word_at(std::string_view text, size_t position) {
    size_t first = position;
    while (first > 0 && is_word_character(text[first - 1]))
        --first;
    while (position < text.size() && is_word_character(text[position]))
        ++position;
    return text.substr(first, position - first);
}

bool is_near_time_of_day(std::string_view text, size_t position) {
    constexpr size_t reach = 20;
    std::string shape(text.substr(position - std::min(position, reach), 2 * reach));
    std::ranges::replace_if(shape, is_digit, '0');
    return contains(shape, "00:00:00") || contains(shape, "0000-00-00") ||
           contains(shape, "00000000T000000") || contains(shape, "00000000-000000");
}

std::string_view cause_of(std::string_view before, std::string_view after) {
    const size_t position = common_prefix(before, after);
    const std::string_view old_word = word_at(before, position);
    const std::string_view new_word = word_at(after, position);
    const auto both_made_of = [&](std::string_view characters) {
        return old_word.find_first_not_of(characters) == std::string_view::npos &&
               new_word.find_first_not_of(characters) == std::string_view::npos;
    };
    const bool is_number = both_made_of("0123456789");
    // Seconds since 1970, or a date without separators: long numbers that agree in their leading digits.
    if (is_number && old_word.size() >= 10 && common_prefix(old_word, new_word) >= 6)
        return "a timestamp";
    if (both_made_of("0123456789TZ") && is_near_time_of_day(after, position))
        return "a timestamp";
    if (is_number && old_word.size() < 4)
        return "a counter or a random value";
    if (both_made_of("0123456789abcdef") && old_word.size() >= 32)
        return "a recomputed digest or a random value";
    return "a random value";
}

std::string plain_text(const ObjectName &name, const Change &change, const Value &value) {
    if (value.kind == Value::Kind::list || value.kind == Value::Kind::map)
        return dump(value);
    const bool is_encoded = name.is_secret() && change.path.starts_with("data.");
    return is_encoded ? decode_base64(value.text).value_or(value.text) : value.text;
}

std::string excerpt(const std::string &text, size_t position) {
    if (text.size() <= longest_shown)
        return text;
    const size_t first = position - std::min(position, context_shown);
    return fmt::format("{}{}{}", first > 0 ? "..." : "", valid_utf8(text.substr(first, longest_shown)),
                       first + longest_shown < text.size() ? "..." : "");
}

void find_normalised(const Value &sent, const Value &stored, const std::string &path, Changes &found) {
    const bool is_list = sent.kind == Value::Kind::list;
    const bool is_empty = sent.items.empty() && (is_list || sent.kind == Value::Kind::map || !sent.is_set());
    if (is_empty && sent.kind != stored.kind && path != "status")
        found.push_back({path, sent, stored});
    for (size_t i = 0; i < sent.items.size(); ++i) {
        const Value &item = sent.items[i];
        if (!is_list)
            find_normalised(item, stored[item.key], path + (path.empty() ? "" : ".") + item.key, found);
        else if (i < stored.items.size())
            find_normalised(item, stored.items[i], fmt::format("{}[{}]", path, i), found);
    }
}

} // namespace

void Secrets::add(const std::string &value) {
    if (value.size() < shortest_secret || appear_in(value))
        return;
    // As dump() would spell it.
    const std::string quoted = quote(value);
    for (const std::string &form : {value, quoted.substr(1, quoted.size() - 2)}) {
        if (appear_in(form))
            continue;
        for (auto longer = values_.lower_bound(form); longer != values_.end() && longer->starts_with(form);)
            longer = values_.erase(longer);
        values_.insert(form);
    }
}

// Trimmed, because `echo | base64` adds a newline that a copy elsewhere lacks.
void Secrets::learn(const Value &object) {
    if (!name_of(object).is_secret())
        return;
    const auto add_plain = [&](const std::string &value) {
        add(value);
        add(std::string(trim(value)));
        add(encode_base64(value));
    };
    for (const Value &member : object["stringData"].items)
        add_plain(member.text);
    for (const Value &member : object["data"].items) {
        add(member.text);
        add_plain(decode_base64(member.text).value_or(""));
    }
}

bool Secrets::appear_in(std::string_view text) const {
    for (; !values_.empty() && text.size() >= shortest_secret; text.remove_prefix(1))
        if (const auto after = values_.upper_bound(text);
            after != values_.begin() && text.starts_with(*std::prev(after)))
            return true;
    return false;
}

std::string show_changes(const ObjectName &name, const Changes &changes, const Secrets &secrets) {
    std::string text;
    for (size_t i = 0; i < std::min(changes.size(), most_changes_shown); ++i) {
        const Change &change = changes[i];
        const std::string before = dump(change.before);
        const std::string after = dump(change.after);
        // Even a Secret's annotations can hold its values, as last-applied-configuration does.
        const bool hidden = name.is_secret() || secrets.appear_in(before) || secrets.appear_in(after);
        const auto shown = [&](const Value &value, const std::string &dumped) -> std::string {
            if (value.kind == Value::Kind::absent)
                return "(absent)";
            return hidden && value.is_set() ? "(hidden)" : excerpt(dumped, common_prefix(before, after));
        };
        text += fmt::format("{}\n- {}\n+ {}\n", change.path, shown(change.before, before),
                            shown(change.after, after));
    }
    if (changes.size() > most_changes_shown)
        text += fmt::format("... and {} more\n", changes.size() - most_changes_shown);
    return text;
}

std::string list_paths(const Changes &changes) {
    std::set<std::string> paths;
    for (const Change &change : changes)
        paths.insert(change.path);
    return abridge({paths.begin(), paths.end()});
}

std::string likely_cause(const ObjectName &name, const Changes &changes) {
    std::set<std::string> causes;
    for (const Change &change : changes) {
        if (change.reordered)
            causes.emplace("a reordered list");
        else if (change.before.is_set() && change.after.is_set())
            causes.emplace(
                cause_of(plain_text(name, change, change.before), plain_text(name, change, change.after)));
    }
    return join({causes.begin(), causes.end()}, " and ");
}

Changes normalised_fields(const Value &payload, const Value &stored) {
    Changes found;
    find_normalised(payload, stored, "", found);
    return found;
}

std::string describe_empties(const Changes &normalised) {
    std::set<std::string> kinds;
    for (const Change &change : normalised)
        kinds.insert(change.before.kind == Value::Kind::list  ? "an empty list"
                     : change.before.kind == Value::Kind::map ? "an empty map"
                                                              : "a null");
    return join({kinds.begin(), kinds.end()}, " or ");
}

} // namespace tg::kube
