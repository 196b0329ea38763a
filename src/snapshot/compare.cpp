#include "snapshot/compare.h"

#include <algorithm>

#include "base/error.h"
#include "snapshot/report.h"

namespace tg::snapshot {
namespace {

constexpr const char *scope_advice = "Take both snapshots with the same options, as the same user.";

void compare_scopes(Comparison &comparison, const Snapshot &before, const Snapshot &after) {
    const auto require_equal = [&](const char *aspect, const Strings &first, const Strings &second) {
        const auto text = [](const Strings &list) { return list.empty() ? "none" : join(list, ", "); };
        if (first != second)
            comparison.cannot_judge(
                "scope", aspect,
                fmt::format("the snapshots differ in scope or privilege ({}: {}; then {}), so only "
                            "what they share is compared",
                            aspect, text(first), text(second)),
                scope_advice);
    };
    const auto hash = [](const Scope &scope) { return Strings{scope.sha256 ? "SHA-256" : "XXH3-128"}; };
    require_equal("domains", before.scope.domains, after.scope.domains);
    require_equal("paths", before.scope.paths, after.scope.paths);
    require_equal("ignore", before.scope.ignore, after.scope.ignore);
    require_equal("watch", before.scope.watch, after.scope.watch);
    require_equal("hash", hash(before.scope), hash(after.scope));
    require_equal("privilege", {before.privilege}, {after.privilege});
}

// Whether both snapshots were able to see this change as one.
class SharedView {
public:
    SharedView(const Snapshot &before, const Snapshot &after, const std::string &domain)
        : before_(before), after_(after), filters_{{before.scope, domain}, {after.scope, domain}} {}

    bool holds(const Change &change) const {
        const std::string &subject = change.item().subject();
        if (!change.counts() || filters_[0].ignores(subject) || filters_[1].ignores(subject))
            return false;
        if (change.before && change.after && change.before->unreadable != change.after->unreadable &&
            before_.privilege != after_.privilege)
            return false;
        if (change.domain != "files")
            return true;
        if (change.before && change.after && before_.scope.sha256 != after_.scope.sha256)
            return change.before->value != change.after->value;
        return before_.scope.root_length(subject) && after_.scope.root_length(subject);
    }

private:
    const Snapshot &before_;
    const Snapshot &after_;
    Filter filters_[2];
};

void note_unseen(Findings &findings, const Scope &scope, const std::string &name, const Items &before,
                 const Items &after) {
    for (const Item &item : after)
        if (const Item *earlier = item.unreadable ? find_item(before, item.name) : nullptr;
            earlier != nullptr && earlier->same_as(item))
            findings.add(
                {"unreadable", TG_SEVERITY_NOTE, item.name, "unreadable both times, with equal metadata"});
    if (name != "files" || scope.has_default_paths())
        return;
    for (const std::string &path : scope.paths)
        if (find_item(before, path) == nullptr && find_item(after, path) == nullptr)
            findings.add({"absent", TG_SEVERITY_WARNING, path, "this path did not exist either time"});
}

void compare_domain(Comparison &comparison, const Snapshot &before, const Snapshot &after,
                    const std::string &name) {
    const Domain &first = before.domains.at(name);
    const Domain &second = after.domains.at(name);
    const Domain &worse = first.status < second.status ? first : second;
    if (worse.status == Domain::Status::absent && first.status != second.status)
        return comparison.cannot_judge("absent", name,
                                       "this domain is absent from only one snapshot: " + worse.reason);
    if (!check_presence(comparison, (before.scope.requires_domain(name) ? before : after).scope, name, worse))
        return;
    if (!first.reason.empty() && first.reason != second.reason)
        check_presence(comparison, before.scope, name, first);

    if (name == "files" && !after.scope.has_default_paths())
        for (const std::string &path : after.scope.paths)
            if (const Item *item = find_item(second.items, path);
                item != nullptr && item->value.starts_with("unreadable"))
                comparison.cannot_judge("unreadable", path, "this path cannot be examined");

    Changes changes;
    add_changes(changes, name, first.items, second.items);
    const SharedView view(before, after, name);
    for (Change &change : changes)
        if (view.holds(change))
            comparison.changes.push_back(std::move(change));
    note_unseen(comparison.findings, after.scope, name, first.items, second.items);
    comparison.findings.counters.front().second += std::ssize(second.items);
}

} // namespace

void Comparison::cannot_judge(std::string kind, std::string subject, std::string message,
                              std::string advice) {
    is_judged = false;
    findings.add({.kind = std::move(kind),
                  .subject = std::move(subject),
                  .message = std::move(message),
                  .advice = std::move(advice)});
}

bool check_presence(Comparison &comparison, const Scope &scope, const std::string &name,
                    const Domain &domain) {
    if (domain.status == Domain::Status::failed)
        comparison.cannot_judge("failed", name, "this domain could not be collected: " + domain.reason);
    else if (domain.status == Domain::Status::absent && scope.requires_domain(name))
        comparison.cannot_judge("absent", name, "this domain was asked for, but is absent: " + domain.reason);
    else if (domain.status == Domain::Status::absent)
        comparison.findings.add(
            {"absent", TG_SEVERITY_NOTE, name, "this domain is absent: " + domain.reason});
    else if (!domain.reason.empty())
        comparison.findings.add({"unsettled", TG_SEVERITY_WARNING, name, domain.reason});
    return domain.is_present();
}

Comparison compare(const Snapshot &before, const Snapshot &after) {
    Comparison comparison;
    comparison.findings.counters.emplace_back("compared", 0);
    compare_scopes(comparison, before, after);
    for (const auto &[name, domain] : before.domains)
        if (after.domains.contains(name))
            compare_domain(comparison, before, after, name);
    return comparison;
}

Findings diff(const Snapshot &before, const Snapshot &after, const Workspace &workspace) {
    Comparison comparison = compare(before, after);
    Scope scope = after.scope;
    scope.ignore = patterns_of(workspace, "ignore");
    std::ranges::move(patterns_of(workspace, "watch"), std::back_inserter(scope.watch));
    std::map<std::string, Filter> filters;
    for (const Change &change : comparison.changes)
        if (!filters.try_emplace(change.domain, scope, change.domain)
                 .first->second.ignores(change.item().subject()))
            comparison.findings.add(describe(change, ""));
    conclude_with_report(comparison.findings, workspace.options, comparison.is_judged);
    return std::move(comparison.findings);
}

} // namespace tg::snapshot
