#include "snapshot/take.h"

#include <algorithm>
#include <unistd.h>

#include "base/error.h"
#include "snapshot/files.h"
#include "snapshot/proc.h"

namespace tg::snapshot {
namespace {

std::string privilege() {
    std::string text = fmt::format("uid {}", geteuid());
    const std::string status = read_process_file("self", "status").value_or("");
    for (std::string_view line : split(status, '\n'))
        if (consume(line, "CapEff:") && line.find_first_not_of("\t0") != std::string_view::npos)
            text += fmt::format(" with capabilities {}", trim(line));
    return text;
}

Snapshot collect_all(Context context, const Items *trusted_files) {
    Snapshot snapshot = blank_snapshot(context.scope);
    for (const std::string &name : context.scope.domains) {
        if (name == "files" && trusted_files != nullptr)
            snapshot.domains[name] = collect_safely([&] {
                return Domain{Domain::Status::present, "",
                              walk_files(context, context.scope.paths, {*trusted_files})};
            });
        else
            snapshot.domains[name] = collect(context, name);
    }
    return snapshot;
}

} // namespace

Context make_context(const Workspace &workspace, Scope scope, Cancel *cancel, std::string marker) {
    return {std::move(scope), workspace.options.pairs("domain-command"), workspace.root, cancel,
            std::move(marker)};
}

Snapshot blank_snapshot(const Scope &scope) {
    return {scope, privilege(), unix_now(), {}};
}

Snapshot take(const Options &options, Cancel *cancel) {
    const Workspace workspace = open_workspace(options);
    return collect_all(make_context(workspace, make_scope(workspace, Observer::snapshot), cancel), nullptr);
}

Snapshot retake(const Snapshot &earlier, const Options &options, Cancel *cancel) {
    const Workspace workspace = open_workspace(options);
    const auto files = earlier.domains.find("files");
    const bool is_quick = workspace.options.flag("quick") && files != earlier.domains.end();
    return collect_all(make_context(workspace, earlier.scope, cancel),
                       is_quick ? &files->second.items : nullptr);
}

void supply(Snapshot &snapshot, const std::string &name, Domain domain) {
    check_domain_name(name);
    Strings &names = snapshot.scope.domains;
    if (!std::ranges::binary_search(names, name))
        names.insert(std::ranges::lower_bound(names, name), name);
    snapshot.domains[name] = without_ignored(std::move(domain), snapshot.scope, name);
}

} // namespace tg::snapshot
