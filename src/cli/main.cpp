#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "parser.h"

namespace cli {

Subcommands all_subcommands() {
    Subcommands all;
    for (const auto group :
         {gate_subcommands, report_subcommands, journal_subcommands, quarantine_subcommands, kube_subcommands,
          snapshot_subcommands, contract_subcommands, babysit_subcommands, manual_subcommands,
          completion_subcommands})
        std::ranges::move(group(), std::back_inserter(all));
    return all;
}

namespace {

// Under --json, standard output holds one document even when nothing could be judged.
void print_unjudged(const char *message) {
    const auto findings = make(tg_findings_free, tg_findings_unjudged, tg_cstr(message));
    print_rendered(tg_findings_render, findings.get(), TG_FORMAT_JSON);
}

tg_exit_code run(const Strings &words) {
    // An ignored SIGCHLD is inherited, and would lose every exit status.
    std::signal(SIGCHLD, SIG_DFL);
    const auto options = make(tg_options_free, tg_options_new);
    call(tg_options_set_text, options.get(), tg_cstr("markdown"),
         tg_cstr(std::getenv("GITHUB_STEP_SUMMARY")));
    const Subcommands subcommands = all_subcommands();
    Invocation invocation;
    invocation.options = options.get();
    try {
        const Subcommand *chosen = parse_command_line(words, subcommands, invocation);
        return chosen != nullptr ? chosen->run(invocation) : TG_EXIT_GREEN;
    } catch (const std::exception &error) {
        if (invocation.json)
            print_unjudged(error.what());
        throw;
    }
}

} // namespace
} // namespace cli

int main(int argc, char **argv) {
    try {
        return cli::run({argv + 1, argv + argc});
    } catch (const std::exception &error) {
        std::fprintf(stderr, "truegreen: %s\n", error.what());
        return TG_EXIT_UNJUDGED;
    }
}
