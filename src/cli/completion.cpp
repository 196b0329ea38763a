// Completion scripts for bash, zsh and fish.
#include "flags.h"

namespace cli {
namespace {

// A place on the command line, and what may be typed there.
struct Menu {
    std::string path;                              // "truegreen quarantine"
    std::map<std::string, std::string> children{}; // name to help
    std::vector<Flag> flags{};
};

std::vector<Menu> menus() {
    std::vector<Menu> all{{"truegreen", {}, {{"version", "", "", "Print the version."}}}};
    for (const Subcommand &subcommand : all_subcommands()) {
        const std::string path = "truegreen " + subcommand.path;
        const size_t space = path.rfind(' ');
        for (Menu &parent : all)
            if (parent.path == path.substr(0, space))
                parent.children[path.substr(space + 1)] = subcommand.help;
        all.push_back({path, {}, subcommand.run ? flags_of(subcommand) : std::vector<Flag>()});
    }
    for (Menu &menu : all)
        menu.flags.push_back({"help", "", "", "Print help."});
    return all;
}

// The allowed values, separated by spaces, or nothing if there is no such list.
std::string choices(const Flag &flag) {
    return flag.value_name.find('|') != std::string::npos ? escaped(flag.value_name, {{'|', " "}}) : "";
}

std::string quoted(std::string_view text) {
    return "'" + escaped(text, {{'\'', "'\\''"}, {'\\', "'\\\\'"}}) + "'";
}

std::string bash() {
    std::string tables;
    for (const Menu &menu : menus()) {
        std::string words;
        for (const auto &[name, help] : menu.children)
            words += name + " ";
        for (const Flag &flag : menu.flags) {
            words += "--" + flag.name + " ";
            if (!flag.value_name.empty())
                tables +=
                    "        [" + quoted(menu.path + " --" + flag.name) + "]=" + quoted(choices(flag)) + "\n";
        }
        tables += "        [" + quoted(menu.path) + "]=" + quoted(words) + "\n";
    }
    return "_truegreen() {\n    local -A menus=(\n" + tables + R"script(    )
    local path=truegreen current=${COMP_WORDS[COMP_CWORD]} i word offered
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == -- ]]; then
            if declare -F _command_offset >/dev/null; then _command_offset $((i + 1)); fi
            return
        fi
        if [[ $word != -* && ${menus["$path $word"]-} ]]; then path+=" $word"; fi
    done
    offered=${menus["$path ${COMP_WORDS[COMP_CWORD - 1]}"]-${menus[$path]}}
    # Where only flags are on offer and none was begun, complete file names.
    if [[ $offered == -* && $current != -* ]]; then return; fi
    mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$current")
}
complete -o default -F _truegreen truegreen
)script";
}

std::string zsh_flag(const Flag &flag) {
    const std::string help = "[" + escaped(flag.help, {{'[', "\\["}, {']', "\\]"}}) + "]";
    if (flag.value_name.empty())
        return quoted("--" + flag.name + help);
    const std::string values = choices(flag).empty() ? "_files" : "(" + choices(flag) + ")";
    return quoted("*--" + flag.name + "=" + help + ":" + flag.value_name + ":" + values);
}

std::string zsh() {
    std::string cases;
    for (const Menu &menu : menus()) {
        cases += "    " + quoted(menu.path) + ")\n        flags=(\n";
        for (const Flag &flag : menu.flags)
            cases += "            " + zsh_flag(flag) + "\n";
        cases += "        )\n        children=(\n";
        for (const auto &[name, help] : menu.children)
            cases += "            " + quoted(name + ":" + help) + "\n";
        cases += "        ) ;;\n";
    }
    return R"script(#compdef truegreen
local menu=truegreen dashes=${words[(i)--]}
local -a flags children
if ((dashes < CURRENT)); then
    shift dashes words && ((CURRENT -= dashes))
    _normal
    return
fi
while true; do
    case $menu in
)script" + cases +
           R"script(    *) return 1 ;;
    esac
    (($#children && CURRENT > 2)) || break
    menu+=" $words[2]"
    shift words && ((CURRENT--))
done
if (($#children)) && [[ $PREFIX != -* ]]; then
    _describe subcommand children
else
    _arguments $flags '*:file:_files'
fi
)script";
}

std::string fish() {
    std::string script = R"script(function __truegreen_after
    set -l words (commandline -opc)
    set words[1] truegreen
    not contains -- -- $words; and string match -q -- $argv[1] "$words "
end
function __truegreen_command
    set -l words (commandline -opc)
    set -l dashes (contains -i -- -- $words); or return
    set -e words[1..$dashes]
    complete -C (string join -- ' ' (string escape -- $words) (commandline -ct))
end
complete -c truegreen -n 'contains -- -- (commandline -opc)' -f -a '(__truegreen_command)'
)script";
    for (const Menu &menu : menus()) {
        const std::string pattern = menu.path + (menu.children.empty() ? " *" : " ");
        const std::string start =
            "complete -c truegreen -n " + quoted("__truegreen_after \"" + pattern + "\"");
        for (const auto &[name, help] : menu.children)
            script += start + " -f -a " + name + " -d " + quoted(help) + "\n";
        for (const Flag &flag : menu.flags) {
            const std::string values = choices(flag).empty() ? " -r" : " -x -a " + quoted(choices(flag));
            script += start + " -l " + flag.name + (flag.value_name.empty() ? "" : values) + " -d " +
                      quoted(flag.help) + "\n";
        }
    }
    return script;
}

Subcommand for_shell(const std::string &shell, std::string (*script)()) {
    return {"completion " + shell,
            "Print the completion script for " + shell + ".",
            {},
            [script](const Invocation &invocation) { return print_document(invocation, script()); }};
}

} // namespace

Subcommands completion_subcommands() {
    return {{"completion", "Print a shell's completion script."},
            for_shell("bash", bash),
            for_shell("fish", fish),
            for_shell("zsh", zsh)};
}

} // namespace cli
