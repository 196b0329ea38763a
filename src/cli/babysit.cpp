#include <unistd.h>

#include "signals.h"
#include "subcommands.h"

namespace cli {
namespace {

tg_exit_code babysit(const Invocation &invocation) {
    const ForwardedSignals signals;
    // The option has a longer name, because `run` has a --state of another kind.
    call(tg_options_set_text, invocation.options, tg_cstr("state-file"), borrow(invocation.one("--state")));
    call(tg_options_set_int, invocation.options, tg_cstr("stream-fd"), STDERR_FILENO);
    const auto findings = make(tg_findings_free, tg_babysit, invocation.options, signals.cancel());
    print_rendered(tg_findings_render, findings.get(), invocation.format());
    return tg_findings_exit_code(findings.get());
}

} // namespace

Subcommands babysit_subcommands() {
    return {{"babysit",
             "Drive a bot's pull request to merged with main green, or park it and say why.",
             {{"--state", "Keep the task's state in this file, and continue from it.", false}},
             babysit}};
}

} // namespace cli
