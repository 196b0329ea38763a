// What the parser, the manual and the completions all know about the command line.
#pragma once

#include "subcommands.h"

namespace cli {

constexpr const char *program_help = "Tells whether a green build can be believed.";
constexpr const char *exit_status_help = "0 green or done, 1 red, 2 could not judge.";
constexpr const char *json_help = "Put one JSON document on standard output, and all else on standard error.";

struct Flag {
    std::string name;       // without its dashes
    std::string value_name; // empty for a switch
    std::string default_value;
    std::string help;
};

std::string text_of(tg_str text);

std::vector<tg_option_info> library_options(const Subcommand &subcommand);

// Every flag that the subcommand takes, but for --help.
std::vector<Flag> flags_of(const Subcommand &subcommand);

// Prints a manual or a script.
tg_exit_code print_document(const Invocation &invocation, const std::string &text);

// Replaces each character that is a key.
std::string escaped(std::string_view text, const std::map<char, std::string_view> &replacements);

} // namespace cli
