// The only file that includes CLI11, which is slow to compile.
#include "parser.h"

#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "flags.h"

namespace cli {
namespace {

CLI::Option *add_value(CLI::App &app, const std::string &name, const std::string &help,
                       const std::function<void(const std::string &)> &take) {
    const auto take_all = [take](const CLI::results_t &values) {
        std::ranges::for_each(values, take);
        return true;
    };
    return app.add_option(name, take_all, help)->take_all();
}

void add_library_option(CLI::App &app, const tg_option_info &option, tg_options *options) {
    std::string flag = "--" + text_of(option.name);
    // The short forms that kubectl's users type.
    if (flag == "--namespace" || flag == "--filename")
        flag = flag.substr(1, 2) + "," + flag;
    const auto set = [options, name = option.name](const std::string &value) {
        call(tg_options_parse, options, name, borrow(value));
    };
    if (option.type == TG_OPTION_BOOL)
        app.add_flag_function(
            flag, [set](int64_t times) { set(times > 0 ? "true" : "false"); }, text_of(option.help));
    else
        add_value(app, flag, text_of(option.help), set)
            ->type_name(text_of(option.value_name))
            ->default_str(text_of(option.default_value));
}

void add_argument(CLI::App &app, const Argument &argument, Strings &values) {
    CLI::Option *option = add_value(app, argument.name, argument.help,
                                    [&values](const std::string &value) { values.push_back(value); });
    // What follows "--" never reaches CLI11, so COMMAND is checked afterwards.
    option->required(argument.required && argument.name != "COMMAND");
    if (argument.name.starts_with("-"))
        option->type_name("VALUE");
    else if (argument.repeats)
        option->expected(1, -1)->allow_extra_args();
}

void declare(CLI::App &app, const Subcommand &subcommand, Invocation &invocation) {
    for (const Argument &argument : subcommand.arguments)
        add_argument(app, argument, invocation.arguments[argument.name]);
    for (const tg_option_info &option : library_options(subcommand))
        add_library_option(app, option, invocation.options);
}

bool takes_command(const Subcommands &subcommands, const Strings &words) {
    return std::ranges::any_of(subcommands, [&](const Subcommand &subcommand) {
        return !words.empty() &&
               (subcommand.path == words[0] ||
                (words.size() > 1 && subcommand.path == words[0] + " " + words[1])) &&
               std::ranges::count(subcommand.arguments, "COMMAND", &Argument::name) > 0;
    });
}

} // namespace

const Subcommand *parse_command_line(const Strings &words, const Subcommands &subcommands,
                                     Invocation &invocation) {
    CLI::App root(program_help, "truegreen");
    root.set_version_flag("--version", std::string("truegreen ") + tg_version());
    root.footer(std::string("Exit status: ") + exit_status_help);
    root.require_subcommand(1);

    const Subcommand *chosen = nullptr;
    for (const Subcommand &subcommand : subcommands) {
        const size_t space = subcommand.path.find(' ');
        CLI::App *parent =
            space == std::string::npos ? &root : root.get_subcommand(subcommand.path.substr(0, space));
        CLI::App *app = parent->add_subcommand(subcommand.path.substr(space + 1), subcommand.help);
        app->add_flag("--json")->description(json_help);
        app->require_subcommand(subcommand.run ? 0 : 1);
        if (subcommand.run) {
            declare(*app, subcommand, invocation);
            app->callback([&chosen, &subcommand] { chosen = &subcommand; });
        }
    }

    const auto dashes = std::ranges::find(words, "--");
    invocation.json = std::find(words.begin(), dashes, "--json") != dashes;
    const auto ours_end = takes_command(subcommands, words) ? dashes : words.end();
    try {
        root.parse(Strings(std::make_reverse_iterator(ours_end), words.rend()));
    } catch (const CLI::Success &request) {
        root.exit(request);
        return nullptr;
    } catch (const CLI::ParseError &error) {
        const std::string help = root.get_subcommands().empty() ? "--help" : words[0] + " --help";
        throw std::runtime_error(std::string(error.what()) + "; see 'truegreen " + help + "'");
    }
    if (ours_end != words.end()) {
        Strings &command = invocation.arguments["COMMAND"];
        if (!command.empty())
            throw std::runtime_error("'" + command[0] +
                                     "' is not an option; put the whole command after '--'");
        command.assign(ours_end + 1, words.end());
    }
    return chosen;
}

} // namespace cli
