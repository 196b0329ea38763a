#include "runner/arguments.h"

#include <algorithm>

namespace tg {

bool is_one_of(std::string_view word, std::string_view names) {
    return std::ranges::count(split(names, ' '), word) > 0;
}

Strings operator+(Strings left, const Strings &right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

std::string escape_regex(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (contains("\\.+*?()|[]{}^$", {&c, 1}))
            escaped += '\\';
        escaped += c;
    }
    return escaped;
}

Arguments::Arguments(std::span<const std::string> words, std::string_view with_values) {
    for (size_t i = 0; i < words.size(); ++i) {
        const std::string &word = words[i];
        const std::string name = word.substr(0, word.find('='));
        if (!word.starts_with('-') || word == "-") {
            items_.push_back({"", word, true, {word}});
        } else if (is_one_of(word, with_values) && i + 1 < words.size()) {
            items_.push_back({word, words[i + 1], true, {word, words[i + 1]}});
            ++i;
        } else if (!is_one_of(name, with_values) && word.size() > 2 &&
                   is_one_of(word.substr(0, 2), with_values)) {
            items_.push_back({word.substr(0, 2), word.substr(2), true, {word}});
        } else {
            items_.push_back(
                {name, word.substr(std::min(name.size() + 1, word.size())), name != word, {word}});
        }
    }
}

bool Arguments::has(std::string_view names) const {
    return !only(names).items_.empty();
}

Strings Arguments::values(std::string_view names) const {
    Strings values;
    for (const Item &item : only(names).items_)
        values.push_back(item.value);
    return values;
}

std::string Arguments::value(std::string_view names) const {
    const Strings all = values(names);
    return all.empty() ? "" : all.back();
}

Strings Arguments::words() const {
    Strings words;
    for (const Item &item : items_)
        words = std::move(words) + item.words;
    return words;
}

Strings Arguments::normalised() const {
    Strings words;
    for (const Item &item : items_)
        words.push_back(item.has_value ? item.name + "=" + item.value : item.name);
    return words;
}

Arguments Arguments::filtered(std::string_view names, bool keep) const {
    Arguments result;
    std::ranges::copy_if(items_, std::back_inserter(result.items_),
                         [&](const Item &item) { return is_one_of(item.name, names) == keep; });
    return result;
}

} // namespace tg
