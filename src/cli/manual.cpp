// The man page, in roff.
#include "flags.h"

namespace cli {
namespace {

// The leading \& keeps a first '.' from being read as a request.
std::string roff(std::string_view text) {
    return "\\&" + escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}});
}

std::string bold(std::string_view text) {
    return "\\fB" + roff(text) + "\\fR";
}

std::string italic(std::string_view text) {
    return "\\fI" + roff(text) + "\\fR";
}

std::string item(const std::string &term, std::string_view text) {
    return ".TP\n" + term + "\n" + roff(text) + "\n";
}

std::string synopsis(const Subcommand &subcommand) {
    std::string line = bold("truegreen " + subcommand.path) + " [" + italic("OPTIONS") + "]";
    for (const Argument &argument : subcommand.arguments) {
        const bool is_flag = argument.name.starts_with("--");
        const std::string word = is_flag ? bold(argument.name) + " " + italic("VALUE")
                                         : italic(argument.name) + (argument.repeats ? "..." : "");
        if (argument.name == "COMMAND")
            line += " " + bold("--");
        if (argument.required || !is_flag)
            line += argument.required ? " " + word : " [" + word + "]";
    }
    return line + "\n";
}

std::string section(const Subcommand &subcommand) {
    std::string text = ".SS " + roff(subcommand.path) + "\n" + synopsis(subcommand);
    text += ".PP\n" + roff(subcommand.help) + "\n";
    for (const Argument &argument : subcommand.arguments)
        if (!argument.name.starts_with("--"))
            text += item(italic(argument.name), argument.help);
    for (const Flag &flag : flags_of(subcommand))
        text += item(bold("--" + flag.name) + (flag.value_name.empty() ? "" : " " + italic(flag.value_name)),
                     flag.help + (flag.default_value.empty() ? "" : " Default: " + flag.default_value + "."));
    return text;
}

std::string manual() {
    std::string synopses;
    std::string sections;
    for (const Subcommand &subcommand : all_subcommands()) {
        if (subcommand.run) {
            synopses += synopsis(subcommand) + ".br\n";
            sections += section(subcommand);
        }
    }
    return std::string(".TH TRUEGREEN 1 \"\" \"truegreen ") + tg_version() + "\"\n.nh\n.ad l\n" +
           ".SH NAME\ntruegreen \\- " + program_help + "\n.SH SYNOPSIS\n" + synopses + ".SH COMMANDS\n" +
           sections + ".SH EXIT STATUS\n" + roff(exit_status_help) + "\n.SH ENVIRONMENT\n" +
           item(bold("TRUEGREEN_CACHE_DIR"), "Where the journal is kept, instead of the XDG cache.") +
           item(bold("GITHUB_STEP_SUMMARY"), "A file that the Markdown summary is appended to.") +
           ".SH FILES\n" + item(italic(".truegreen/config.toml"), "The workspace's settings.") +
           item(italic(".truegreen/flaky-tests.json"),
                "The quarantine: the tests whose failures are excused.");
}

} // namespace

Subcommands manual_subcommands() {
    return {{"manual",
             "Print the man page. Read it with: truegreen manual | man -l -",
             {},
             [](const Invocation &invocation) { return print_document(invocation, manual()); }}};
}

} // namespace cli
