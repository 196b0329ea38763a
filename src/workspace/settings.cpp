#include "workspace/settings.h"

#include <algorithm>
#include <numeric>

#include <toml++/toml.h>

#include "base/error.h"

namespace tg {
namespace {

constexpr size_t size_limit = size_t{1} << 20;

[[noreturn]] void reject(const toml::source_region &place, std::string_view cause) {
    fail(TG_ERROR_FORMAT, "{}:{}: {}", place.path ? *place.path : "", place.begin.line, printable(cause));
}

size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i < row.size(); ++i) {
            const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return row.back();
}

[[noreturn]] void reject_key(const toml::key &key, std::string_view noun, const Strings &known) {
    const auto distance = [&](const std::string &name) { return edit_distance(key.str(), name); };
    const std::string nearest = std::ranges::min(known, {}, distance);
    const bool is_near = distance(nearest) <= std::max<size_t>(2, nearest.size() / 2);
    reject(key.source(), fmt::format("there is no {} named '{}'; {}", noun, key.str(),
                                     is_near ? fmt::format("did you mean '{}'?", nearest)
                                             : "the choices are " + join(known, ", ")));
}

const OptionSpec &setting_named(const toml::key &key) {
    Strings known{"accept"};
    for (const OptionSpec &spec : option_table()) {
        if (spec.name == key.str() && spec.in_settings)
            return spec;
        if (spec.name == key.str())
            reject(key.source(), fmt::format("'{}' is given with each call, not in the settings", spec.name));
        if (spec.in_settings)
            known.emplace_back(spec.name);
    }
    reject_key(key, "setting", known);
}

void set_option(Options &options, const OptionSpec &spec, const toml::node &node) {
    constexpr std::array expectations{"true or false, without quotes", "a whole number, without quotes",
                                      "a duration in quotes, such as \"30s\"", "text in quotes",
                                      "a list of texts in quotes"};
    const bool takes_text = spec.type != TG_OPTION_BOOL && spec.type != TG_OPTION_INT;
    try {
        if (spec.type == TG_OPTION_BOOL && node.is_boolean())
            return options.set(spec.name, node.as_boolean()->get());
        if (spec.type == TG_OPTION_INT && node.is_integer())
            return options.set(spec.name, node.as_integer()->get());
        if (takes_text && node.is_string())
            return options.parse(spec.name, node.as_string()->get());
        if (const toml::array *items = node.as_array();
            spec.type == TG_OPTION_LIST && items != nullptr &&
            (items->empty() || items->is_homogeneous(toml::node_type::string))) {
            Strings texts;
            for (const toml::node &item : *items)
                texts.push_back(item.as_string()->get());
            return options.set(spec.name, std::move(texts));
        }
    } catch (const Error &error) {
        reject(node.source(), error.what());
    }
    reject(node.source(), fmt::format("the setting '{}' takes {}", spec.name, expectations.at(spec.type)));
}

Acceptance read_acceptance(const toml::table &table) {
    const Strings keys{"kind", "subject", "reason"};
    for (const auto &[key, value] : table)
        if (std::ranges::count(keys, key.str()) == 0)
            reject_key(key, "key of [[accept]]", keys);
    const auto text = [&](std::string_view key) {
        const toml::node *node = table.get(key);
        if (node == nullptr || !node->is_string() || trim(node->as_string()->get()).empty())
            reject((node != nullptr ? *node : table).source(),
                   fmt::format("[[accept]] needs a '{}', as text in quotes", key));
        return node->as_string()->get();
    };
    return {text("kind"), text("subject"), text("reason")};
}

std::vector<Acceptance> read_acceptances(const toml::node &node) {
    const toml::array *tables = node.as_array();
    if (tables == nullptr || !(tables->empty() || tables->is_array_of_tables()))
        reject(node.source(), "write each accepted finding as a table headed [[accept]]");
    std::vector<Acceptance> acceptances;
    for (const toml::node &table : *tables)
        acceptances.push_back(read_acceptance(*table.as_table()));
    return acceptances;
}

toml::table parse_toml(const Path &file) {
    try {
        return toml::parse(read_file(file, size_limit), std::string_view(file.native()));
    } catch (const toml::parse_error &error) {
        reject(error.source(), error.description());
    }
}

} // namespace

Options read_settings(const Path &file) {
    std::error_code ignored;
    if (std::filesystem::symlink_status(file, ignored).type() == std::filesystem::file_type::not_found)
        return {};
    if (std::filesystem::is_other(file, ignored))
        fail(TG_ERROR_IO, "cannot read {}: it is not a regular file", file.native());

    Options options;
    for (const auto &[key, node] : parse_toml(file)) {
        if (key == "accept")
            options.acceptances = read_acceptances(node);
        else
            set_option(options, setting_named(key), node);
    }
    return options;
}

} // namespace tg
