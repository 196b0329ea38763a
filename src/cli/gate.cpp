#include <charconv>
#include <cstdio>
#include <unistd.h>

#include "signals.h"
#include "subcommands.h"

namespace cli {
namespace {

tg_exit_code report(const Invocation &invocation, const tg_findings *findings) {
    print_rendered(tg_findings_render, findings, invocation.format());
    if (invocation.json) {
        tg_text *text = nullptr;
        call(tg_findings_render, findings, TG_FORMAT_TEXT, &text);
        const Owned<tg_text> owned(text, tg_text_free);
        std::fputs(tg_text_view(text).data, stderr);
    }
    return tg_findings_exit_code(findings);
}

tg_exit_code run(const Invocation &invocation) {
    const ForwardedSignals signals;
    const std::vector<tg_str> command = borrow_all(invocation.all("COMMAND"));
    call(tg_options_set_int, invocation.options, tg_cstr("stream-fd"),
         invocation.json ? STDERR_FILENO : STDOUT_FILENO);
    const auto findings =
        make(tg_findings_free, tg_run, command.data(), command.size(), invocation.options, signals.cancel());
    std::fputc('\n', invocation.json ? stderr : stdout);
    return report(invocation, findings.get());
}

int exit_code_of(const std::string &text) {
    int code = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), code);
    if (error != std::errc() || end != text.data() + text.size())
        throw std::runtime_error("--exit-code takes the runner's exit status, a whole number, not '" + text +
                                 "'");
    return code;
}

tg_exit_code gate(const Invocation &invocation) {
    const int exit_code = exit_code_of(invocation.one("--exit-code"));
    const auto results = read_reports(invocation);
    const auto gate = make(tg_gate_free, tg_gate_open, invocation.options, nullptr);
    tg_findings *findings = nullptr;
    call(tg_gate_judge, gate.get(), results.get(), exit_code, &findings);
    const Owned<tg_findings> owned(findings, tg_findings_free);
    return report(invocation, findings);
}

tg_exit_code fingerprint(const Invocation &invocation) {
    const ForwardedSignals signals;
    const std::vector<tg_str> command = borrow_all(invocation.all("COMMAND"));
    const auto taken = make(tg_fingerprint_free, tg_fingerprint_take, command.data(), command.size(),
                            invocation.options, signals.cancel());
    print_rendered(tg_fingerprint_render, taken.get(), invocation.format());
    return TG_EXIT_GREEN;
}

} // namespace

Subcommands gate_subcommands() {
    return {
        {"run",
         "Run a test command, and say whether its result can be believed.",
         {{"COMMAND", "The test command, after '--'.", true, true}},
         run},
        {"gate",
         "Judge and record a run that something else made.",
         {{"--exit-code", "The runner's exit status."},
          {"REPORT", "The run's reports, or - for standard input.", true, true}},
         gate},
        {"fingerprint",
         "Show the fingerprints of the code and its variant.",
         {{"COMMAND", "A test command, after '--', whose flags and runner to take into account.", false,
           true}},
         fingerprint},
    };
}

} // namespace cli
