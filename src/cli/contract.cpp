#include <unistd.h>

#include "signals.h"
#include "subcommands.h"

namespace cli {
namespace {

tg_exit_code check(const Invocation &invocation) {
    const ForwardedSignals signals;
    const std::string contract = invocation.one("CONTRACT");
    const std::vector<tg_str> command = borrow_all(invocation.all("COMMAND"));
    call(tg_options_set_int, invocation.options, tg_cstr("stream-fd"), STDERR_FILENO);
    const auto findings = make(tg_findings_free, tg_contract_check_adapter, borrow(contract), command.data(),
                               command.size(), invocation.options, signals.cancel());
    print_rendered(tg_findings_render, findings.get(), invocation.format());
    return tg_findings_exit_code(findings.get());
}

} // namespace

Subcommands contract_subcommands() {
    return {{"contract",
             "Hold a step store or a session store to its promises.",
             {{"CONTRACT", "step-store or session-store."},
              {"COMMAND", "The store's adapter, after '--'.", true, true}},
             check}};
}

} // namespace cli
