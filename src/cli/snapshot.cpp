#include <unistd.h>

#include "flags.h"
#include "progress.h"
#include "signals.h"

namespace cli {
namespace {

tg_exit_code report_state(const Invocation &invocation, const tg_findings *findings) {
    if (invocation.json)
        print_rendered(tg_findings_render, findings, TG_FORMAT_JSON);
    else
        print(text_of(tg_findings_field(findings, tg_cstr("report"))));
    return tg_findings_exit_code(findings);
}

template <typename Function, typename... Arguments>
tg_exit_code report_of(const Invocation &invocation, Function function, Arguments... arguments) {
    return report_state(invocation, make(tg_findings_free, function, arguments...).get());
}

Owned<tg_snapshot> load(const Invocation &invocation, const std::string &argument) {
    return make(tg_snapshot_free, tg_snapshot_load, borrow(invocation.one(argument)), invocation.options);
}

Owned<tg_snapshot> look(const Invocation &invocation, const tg_snapshot *earlier) {
    const ForwardedSignals signals;
    const Progress progress(signals.cancel());
    return make(tg_snapshot_free, tg_snapshot_take, earlier, invocation.options, signals.cancel());
}

tg_exit_code take(const Invocation &invocation) {
    const auto snapshot = look(invocation, nullptr);
    return report_of(invocation, tg_snapshot_save, snapshot.get(), borrow(invocation.one("NAME")),
                     invocation.options);
}

tg_exit_code diff(const Invocation &invocation) {
    const auto before = load(invocation, "A");
    const auto after = load(invocation, "B");
    return report_of(invocation, tg_snapshot_diff, before.get(), after.get(), invocation.options);
}

tg_exit_code check(const Invocation &invocation) {
    const auto before = load(invocation, "A");
    const auto after = look(invocation, before.get());
    return report_of(invocation, tg_snapshot_diff, before.get(), after.get(), invocation.options);
}

tg_exit_code list(const Invocation &invocation) {
    return report_of(invocation, tg_snapshot_list, invocation.options);
}

tg_exit_code remove(const Invocation &invocation) {
    call(tg_snapshot_delete, borrow(invocation.one("NAME")), invocation.options);
    return invocation.json ? list(invocation) : TG_EXIT_GREEN;
}

Owned<tg_findings> run_guarded(const Invocation &invocation) {
    const ForwardedSignals signals;
    const Progress progress(signals.cancel());
    const std::vector<tg_str> command = borrow_all(invocation.all("COMMAND"));
    call(tg_options_set_int, invocation.options, tg_cstr("stream-fd"),
         invocation.json ? STDERR_FILENO : STDOUT_FILENO);
    return make(tg_findings_free, tg_guard_run, command.data(), command.size(), invocation.options,
                signals.cancel());
}

tg_exit_code guard(const Invocation &invocation) {
    return report_state(invocation, run_guarded(invocation).get());
}

} // namespace

Subcommands snapshot_subcommands() {
    const Argument name{"NAME", "The snapshot's name."};
    const Argument first{"A", "A snapshot's name, of which the newest is used, or its file."};
    return {
        {"snapshot", "Show what changed on this machine."},
        {"snapshot take", "Store the machine's state.", {name}, take},
        {"snapshot diff", "Compare two stored snapshots.", {first, {"B", "The later snapshot."}}, diff},
        {"snapshot check",
         "Compare the machine with a stored snapshot, in that snapshot's scope.",
         {first},
         check},
        {"snapshot list", "List the stored snapshots, oldest first.", {}, list},
        {"snapshot delete", "Delete every stored snapshot of a name.", {name}, remove},
        {"snapshot guard",
         "Run a command, and fail if it fails or leaves the machine changed.",
         {{"COMMAND", "The command, after '--'.", true, true}},
         guard},
    };
}

} // namespace cli
