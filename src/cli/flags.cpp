#include "flags.h"

namespace cli {
namespace {

bool is_flag_of(const tg_option_info &option, const std::string &path) {
    const std::string commands = "," + text_of(option.commands) + ",";
    return commands.find("," + path + ",") != std::string::npos ||
           commands.find("," + path.substr(0, path.find(' ')) + ",") != std::string::npos;
}

} // namespace

std::string text_of(tg_str text) {
    return {text.data, text.size};
}

std::vector<tg_option_info> library_options(const Subcommand &subcommand) {
    std::vector<tg_option_info> options;
    tg_option_info option{};
    for (size_t i = 0; tg_option_info_get(i, &option, 1, sizeof option) == 1; ++i)
        if (is_flag_of(option, subcommand.path))
            options.push_back(option);
    return options;
}

std::vector<Flag> flags_of(const Subcommand &subcommand) {
    std::vector<Flag> flags;
    for (const Argument &argument : subcommand.arguments)
        if (argument.name.starts_with("--"))
            flags.push_back({argument.name.substr(2), "VALUE", "", argument.help});
    for (const tg_option_info &option : library_options(subcommand))
        flags.push_back({text_of(option.name), text_of(option.value_name),
                         option.type == TG_OPTION_BOOL ? "" : text_of(option.default_value),
                         text_of(option.help)});
    flags.push_back({"json", "", "", json_help});
    return flags;
}

tg_exit_code print_document(const Invocation &invocation, const std::string &text) {
    if (invocation.json)
        throw std::runtime_error("this subcommand has no JSON form");
    print(text);
    return TG_EXIT_GREEN;
}

std::string escaped(std::string_view text, const std::map<char, std::string_view> &replacements) {
    std::string result;
    for (const char &character : text)
        result +=
            replacements.contains(character) ? replacements.at(character) : std::string_view(&character, 1);
    return result;
}

} // namespace cli
