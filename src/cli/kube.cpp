#include <unistd.h>

#include "signals.h"
#include "subcommands.h"

namespace cli {
namespace {

// Standard output is left to the findings.
template <typename Check, typename... Arguments>
tg_exit_code run_check(const Invocation &invocation, Check check, Arguments... arguments) {
    call(tg_options_set_int, invocation.options, tg_cstr("stream-fd"), STDERR_FILENO);
    const ForwardedSignals signals;
    const auto findings = make(tg_findings_free, check, arguments..., invocation.options, signals.cancel());
    print_rendered(tg_findings_render, findings.get(), invocation.format());
    return tg_findings_exit_code(findings.get());
}

tg_exit_code apply_check(const Invocation &invocation) {
    for (const std::string &file : invocation.all("FILE"))
        call(tg_options_add_text, invocation.options, tg_cstr("filename"), borrow(file));
    return run_check(invocation, tg_kube_apply_check);
}

tg_exit_code converge_check(const Invocation &invocation) {
    const std::string target = invocation.one("TARGET");
    return run_check(invocation, tg_kube_converge_check, borrow(target));
}

} // namespace

Subcommands kube_subcommands() {
    return {{"kube", "Check on a real apiserver that applying or reconciling again changes nothing."},
            {"kube apply-check",
             "Check that applying the manifests again is a no-op.",
             {{"FILE", "More manifests, as for -f.", false, true}},
             apply_check},
            {"kube converge-check",
             "Check that a controller stops writing an object and its children.",
             {{"TARGET", "The object, as KIND/NAME."}},
             converge_check}};
}

} // namespace cli
