#include <algorithm>
#include <thread>

#include "base/error.h"
#include "base/walk.h"
#include "snapshot/domains.h"
#include "snapshot/service_manager.h"

namespace tg::snapshot {
namespace {

using namespace std::chrono_literals;

bool is_trigger(std::string_view name) {
    return name.ends_with(".timer") || name.ends_with(".socket") || name.ends_with(".path") ||
           name.ends_with(".automount");
}

// Units that start by themselves: through D-Bus, at a login prompt, or by an active timer, socket or path.
Patterns self_starting(Context &context, const ServiceManager &manager, const std::vector<Unit> &units) {
    Strings names{"systemd-hostnamed.service",
                  "systemd-timedated.service",
                  "systemd-localed.service",
                  "packagekit.service",
                  "polkit.service",
                  "fwupd.service",
                  "getty@*.service",
                  "serial-getty@*.service",
                  "modprobe@*.service"};
    for (const Unit &unit : units) {
        if (!is_trigger(unit.name) || unit.active != "active")
            continue;
        auto &known = context.memory.unit_triggers;
        if (!known.contains(unit.name))
            known.emplace(unit.name, manager.triggers(unit));
        std::ranges::transform(known.at(unit.name), std::back_inserter(names), escape_glob);
        // A socket may start an instance for each connection.
        if (unit.name.ends_with(".socket"))
            names.push_back(escape_glob(unit.name.substr(0, unit.name.rfind('.'))) + "@*.service");
    }
    return {names, "systemd"};
}

// The units whose running state counts, once their jobs are done. A job that takes long is waited for once.
std::vector<Unit> settled_units(Context &context, const ServiceManager &manager) {
    const Filter filter(context.scope, "systemd");
    std::set<uint32_t> waited_for;
    for (Instant deadline = now() + 5s, limit = now() + 60s;; std::this_thread::sleep_for(50ms)) {
        checkpoint(context.cancel);
        std::vector<Unit> units = manager.units();
        const Patterns noisy = self_starting(context, manager, units);
        std::erase_if(units, [&](const Unit &unit) {
            return filter.ignores(unit.name) || (noisy.matches(unit.name) && !filter.allows_back(unit.name));
        });
        std::set<uint32_t> jobs;
        for (const Unit &unit : units)
            if (unit.job != 0 && !context.memory.slow_jobs.contains(unit.job))
                jobs.insert(unit.job);
        if (std::exchange(waited_for, jobs) != jobs)
            deadline = std::min(limit, now() + 5s);
        if (jobs.empty() || now() >= deadline) {
            context.memory.slow_jobs.merge(jobs);
            return units;
        }
    }
}

// Reads the links that `systemctl enable` and `mask` make, which is fifty times quicker than asking.
void add_enablement(Items &items, const std::string &directory, std::string_view suffix) {
    walk_tree(directory, [&](const std::string &path, const DirectoryEntry &entry) {
        if (entry.type != DirectoryEntry::Type::link)
            return !entry.name.ends_with(".d");
        std::error_code vanished;
        const Path target = std::filesystem::read_symlink(path, vanished);
        const Path parent = Path(path).parent_path();
        if (parent != directory)
            items.push_back({entry.name, fmt::format("enabled{} in {}", suffix, parent.filename().native())});
        else if (target == "/dev/null")
            items.push_back({entry.name, fmt::format("masked{}", suffix)});
        else if (!vanished)
            items.push_back({entry.name, fmt::format("linked{} to {}", suffix, target.native())});
        return false;
    });
}

} // namespace

Domain collect_systemd(Context &context) {
    std::error_code ignored;
    if (!std::filesystem::is_directory("/run/systemd/system", ignored))
        return absent("systemd is not running");
    std::optional<ServiceManager> manager;
    try {
        manager.emplace();
    } catch (const Error &error) {
        if (error.status() != TG_ERROR_UNSUPPORTED)
            throw;
        return absent(error.what());
    }

    Items items;
    for (const Unit &unit : settled_units(context, *manager)) {
        // systemd loads and forgets inactive units as it needs them.
        if (unit.active == "inactive")
            continue;
        // A trigger goes between waiting and running by itself.
        const bool shows_sub = !is_trigger(unit.name) || unit.active != "active";
        items.push_back(
            {unit.name, fmt::format("{} {} {}", unit.load, unit.active, shows_sub ? unit.sub : "armed")});
    }
    add_enablement(items, "/etc/systemd/system", "");
    add_enablement(items, "/run/systemd/system", "-runtime");
    Domain domain = present(std::move(items));
    if (!context.memory.slow_jobs.empty() && manager->is_booting())
        domain.reason = "the machine was still booting, so units may have started by themselves";
    return domain;
}

} // namespace tg::snapshot
