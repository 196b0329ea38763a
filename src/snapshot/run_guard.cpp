#include "snapshot/run_guard.h"

#include <algorithm>
#include <thread>

#include "base/error.h"
#include "base/hash.h"
#include "base/process.h"
#include "snapshot/report.h"
#include "snapshot/take.h"

namespace tg::snapshot {

RunGuard::RunGuard(const Workspace &workspace, Cancel *cancel)
    : context_(make_context(workspace, make_scope(workspace, Observer::guard_of_command), cancel,
                            "TRUEGREEN_GUARD_" + random_digest().hex())),
      settle_(workspace.options.duration("settle")), first_(blank_snapshot(context_.scope)) {
    for (const std::string &name : context_.scope.domains)
        first_.domains[name] = collect(context_, name);
}

Domain RunGuard::collect_settled(const std::string &name) {
    const DomainSpec *spec = find_domain(name);
    for (const Instant deadline = now() + settle_;;
         std::this_thread::sleep_for(std::chrono::milliseconds(25))) {
        Domain domain = collect(context_, name);
        if (spec == nullptr || !spec->settles || !domain.is_present() || now() >= deadline)
            return domain;
        Changes changes;
        add_changes(changes, name, first_.domains.at(name).items, domain.items);
        if (std::ranges::none_of(changes, &Change::counts))
            return domain;
    }
}

void RunGuard::note_leftovers() {
    if (context_.cancel != nullptr && context_.cancel->requests() > 0)
        return;
    for (const std::string name : {"processes", "sockets"}) {
        if (!first_.domains.contains(name))
            continue;
        Domain domain = collect_settled(name);
        std::erase_if(domain.items, [](const Item &item) { return !item.local; });
        const auto known = leftovers_.try_emplace(name, present({})).first;
        if (!domain.is_present())
            known->second = std::move(domain);
        else
            std::ranges::move(domain.items, std::back_inserter(known->second.items));
    }
}

Comparison RunGuard::finish() {
    context_.memory.package_stamp.clear();
    Snapshot last = blank_snapshot(context_.scope);
    for (const std::string &name : context_.scope.domains)
        last.domains[name] = collect_settled(name);
    for (auto &[name, left] : leftovers_) {
        Domain &domain = last.domains.at(name);
        if (!left.is_present())
            domain = left;
        for (Item &item : left.items) {
            const auto place = std::ranges::lower_bound(domain.items, item.name, name_less, &Item::name);
            if (place == domain.items.end() || place->name != item.name)
                domain.items.insert(place, std::move(item));
        }
    }
    Comparison comparison = compare(first_, last);
    for (const Change &change : comparison.changes)
        comparison.findings.add(describe(change, "during the run"));
    return comparison;
}

Findings run_guarded(const Strings &command, const Options &options, Cancel *cancel) {
    if (command.empty())
        fail(TG_ERROR_ARGUMENT, "no command was given, as in: truegreen snapshot guard -- make test");
    const Workspace workspace = open_workspace(options);
    RunGuard guard(workspace, cancel);
    int stream = static_cast<int>(workspace.options.integer("stream-fd"));
    const auto show = [&](std::string_view bytes) {
        try {
            if (stream != 0)
                write_all(stream, bytes, "the command's output");
        } catch (const Error &) {
            stream = 0; // A reader that has gone must not cost the verdict.
        }
    };
    const ExitStatus status = run_process(
        {.arguments = command, .directory = workspace.directory, .environment = {{guard.marker(), "1"}}},
        {.on_output = show, .cancel = cancel, .end_strays = true, .on_exit = [&] {
             guard.note_leftovers();
         }});

    Comparison result = status.was_observed() ? guard.finish()
                                              : Comparison{.changes = {}, .findings = {}, .is_judged = false};
    // Only the program is named, as its arguments can hold secrets.
    if (!status.ok())
        result.findings.add(
            {"command-failed", TG_SEVERITY_ERROR, command[0], "the command " + status.describe()});
    conclude_with_report(result.findings, workspace.options, result.is_judged);
    return std::move(result.findings);
}

} // namespace tg::snapshot
