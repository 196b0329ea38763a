#include "snapshot/tracker.h"

#include <algorithm>

#include "base/error.h"
#include "snapshot/take.h"

namespace tg::snapshot {

Tracker::Tracker(Context context, bool watches)
    : context_(std::move(context)), first_(blank_snapshot(context_.scope)) {
    for (const std::string &name : context_.scope.domains) {
        if (name == "files" && watches)
            first_.domains[name] = collect_safely([&] {
                return Domain{Domain::Status::present, "", watch_.emplace(context_).start()};
            });
        else
            first_.domains[name] = collect(context_, name);
    }
    latest_ = first_;
}

void Tracker::supply(const std::string &name, Domain domain) {
    if (is_supplied(name)) {
        supplied_[name] = without_ignored(std::move(domain), context_.scope, name);
        return;
    }
    if (context_.commands.contains(name))
        fail(TG_ERROR_ARGUMENT, "the domain '{}' already has a command", name);
    snapshot::supply(first_, name, domain);
    snapshot::supply(latest_, name, std::move(domain));
    supplied_.emplace(name, std::nullopt);
}

std::optional<Domain> Tracker::look(const std::string &name, Changes &changes) {
    Domain &known = latest_.domains.at(name);
    if (known.status == Domain::Status::failed)
        return known;

    Domain fresh;
    if (name == "files" && watch_) {
        fresh = collect_safely([&] {
            watch_->refresh(known.items, changes);
            return present({});
        });
        return fresh.is_present() ? std::nullopt : std::optional(fresh);
    }
    if (is_supplied(name))
        fresh = std::exchange(supplied_[name], std::nullopt)
                    .value_or(failed("it was not supplied for this check"));
    else
        fresh = collect(context_, name);

    if (fresh.status == Domain::Status::failed ||
        (!fresh.is_present() && context_.scope.requires_domain(name)))
        return fresh;
    if (fresh.status != known.status)
        return failed(fresh.is_present() ? "it was absent at the start" : fresh.reason);
    add_changes(changes, name, known.items, fresh.items);
    known = std::move(fresh);
    return std::nullopt;
}

void Tracker::distrust() {
    context_.memory.package_stamp.clear();
    if (watch_)
        watch_->distrust(latest_.domains.at("files").items);
}

} // namespace tg::snapshot
