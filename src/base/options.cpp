#include "base/options.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"

namespace tg {
namespace {

[[noreturn]] void reject(const OptionSpec &spec, std::string_view given) {
    constexpr std::array expectations{"true or false", "a whole number, zero or more",
                                      "a duration such as 200ms, 30s, 60m or 14d", "text", "a list of texts"};
    const bool has_form = spec.value_name.find_first_of("|=") != std::string_view::npos;
    fail(TG_ERROR_ARGUMENT, "the option '{}' takes {}, not {}", spec.name,
         has_form ? spec.value_name : expectations.at(spec.type), given);
}

std::string quoted(std::string_view text) {
    return fmt::format("'{}'", printable(text));
}

Options::Value parse_value(const OptionSpec &spec, std::string_view text) {
    switch (spec.type) {
    case TG_OPTION_BOOL:
        if (text == "true" || text == "false")
            return text == "true";
        break;
    case TG_OPTION_INT: {
        int64_t number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error == std::errc() && end == text.data() + text.size())
            return number;
        break;
    }
    case TG_OPTION_DURATION:
        if (const std::optional<Duration> duration = parse_duration(text))
            return *duration;
        break;
    case TG_OPTION_TEXT:
        return std::string(text);
    case TG_OPTION_LIST:
        return Strings{std::string(text)};
    }
    reject(spec, quoted(text));
}

void check_text(const OptionSpec &spec, std::string_view text) {
    const size_t equals = text.find('=');
    const bool is_bad_choice =
        contains(spec.value_name, "|") && std::ranges::count(split(spec.value_name, '|'), text) == 0;
    const bool is_bad_pair =
        contains(spec.value_name, "=") && (equals == 0 || equals == std::string_view::npos);
    if (is_bad_choice || is_bad_pair || text.find('\0') != std::string_view::npos)
        reject(spec, quoted(text));
}

void check(const OptionSpec &spec, const Options::Value &value) {
    constexpr auto century = std::chrono::years(100);
    if (value.index() != static_cast<size_t>(spec.type))
        reject(spec, "a value of another type");
    if (const auto *number = std::get_if<int64_t>(&value); number != nullptr && *number < 0)
        reject(spec, std::to_string(*number));
    if (const auto *time = std::get_if<Duration>(&value);
        time != nullptr && (time->count() < 0 || *time > century))
        reject(spec, fmt::format("{}ms", time->count()));
    if (const auto *text = std::get_if<std::string>(&value))
        check_text(spec, *text);
    if (const auto *list = std::get_if<Strings>(&value))
        for (const std::string &item : *list)
            check_text(spec, item);
}

// In g++ 12, a variant's own copy constructor has undefined behaviour when its allocation fails.
Options::Value copy_of(const Options::Value &value) {
    return std::visit([](const auto &held) { return Options::Value(held); }, value);
}

} // namespace

const OptionSpec &option_spec(std::string_view name) {
    const std::span<const OptionSpec> table = option_table();
    const auto found = std::ranges::find(table, name, &OptionSpec::name);
    if (found == table.end())
        fail(TG_ERROR_ARGUMENT, "there is no option named {}", quoted(name));
    return *found;
}

void Options::set(std::string_view name, Value value) {
    const OptionSpec &spec = option_spec(name);
    check(spec, value);
    if (spec.type == TG_OPTION_LIST) {
        Strings joined = list(name);
        std::ranges::move(std::get<Strings>(value), std::back_inserter(joined));
        value = std::move(joined);
    }
    values_.insert_or_assign(spec.name, std::move(value));
}

void Options::parse(std::string_view name, std::string_view text) {
    set(name, parse_value(option_spec(name), text));
}

void Options::merge(const Options &overrides) {
    for (const auto &[name, value] : overrides.values_)
        set(name, copy_of(value));
    std::ranges::copy(overrides.acceptances, std::back_inserter(acceptances));
}

std::map<std::string, std::string> Options::pairs(std::string_view name) const {
    std::map<std::string, std::string> pairs;
    for (const std::string &item : list(name))
        pairs[item.substr(0, item.find('='))] = item.substr(item.find('=') + 1);
    return pairs;
}

Options::Value Options::value(std::string_view name) const {
    const OptionSpec &spec = option_spec(name);
    if (const auto found = values_.find(spec.name); found != values_.end())
        return copy_of(found->second);
    return spec.type == TG_OPTION_LIST ? Strings() : parse_value(spec, spec.default_value);
}

} // namespace tg
