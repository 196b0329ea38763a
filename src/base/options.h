#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <truegreen/options.h>

#include "base/clock.h"
#include "base/text.h"

namespace tg {

// The one declaration of an option. Flags, settings, the reference and the bindings derive from it.
struct OptionSpec {
    std::string_view name;
    tg_option_type type;
    std::string_view default_value;
    std::string_view value_name; // "FILE"; or the allowed values, as "fail|pass"
    std::string_view commands;   // the commands that have it as a flag, separated by commas
    bool in_settings;
    std::string_view help;
};

std::span<const OptionSpec> option_table();

// Throws TG_ERROR_ARGUMENT for an unknown name.
const OptionSpec &option_spec(std::string_view name);

// A finding that the settings accept. The subject is exact, or a glob.
struct Acceptance {
    std::string kind;
    std::string subject;
    std::string reason;
};

class Options {
public:
    using Value = std::variant<bool, int64_t, Duration, std::string, Strings>;

    // Checks the name, type and range. A list grows by the strings given.
    void set(std::string_view name, Value value);
    // Sets an option of any type from its command-line spelling.
    void parse(std::string_view name, std::string_view text);
    // Lays `overrides` over these options. Lists are joined.
    void merge(const Options &overrides);

    bool is_set(std::string_view name) const { return values_.contains(option_spec(name).name); }
    bool flag(std::string_view name) const { return std::get<bool>(value(name)); }
    int64_t integer(std::string_view name) const { return std::get<int64_t>(value(name)); }
    Duration duration(std::string_view name) const { return std::get<Duration>(value(name)); }
    std::string text(std::string_view name) const { return std::get<std::string>(value(name)); }
    Strings list(std::string_view name) const { return std::get<Strings>(value(name)); }
    // A list of KEY=VALUE, in which the last value of a key wins.
    std::map<std::string, std::string> pairs(std::string_view name) const;

    std::vector<Acceptance> acceptances;

private:
    Value value(std::string_view name) const;

    std::map<std::string_view, Value> values_;
};

} // namespace tg
