// The built-in domains, and their collectors.
#pragma once

#include <set>
#include <sys/types.h>

#include "base/cancel.h"
#include "snapshot/state.h"

namespace tg::snapshot {

// What collectors are given, and what they keep between a guard's checks.
struct Context {
    Scope scope;
    std::map<std::string, std::string> commands{}; // of the user's domains
    Path root{};                                   // where those commands run
    Cancel *cancel = nullptr;
    // Under a guard: the name of a variable that the tests' processes inherit.
    std::string marker{};

    struct Memory {
        std::optional<std::string> rpm_database;
        std::string package_stamp;
        Items packages;
        std::map<std::string, Strings> unit_triggers;
        std::set<uint32_t> slow_jobs;
        std::map<std::string, std::string> socket_holders; // the eldest of the tests' processes above each
    } memory{};
};

struct DomainSpec {
    std::string_view name;
    Domain (*collect)(Context &);
    std::optional<Observer> default_from; // a default for this observer and those after it
    bool settles;                         // whether a change may take a moment to be undone
    std::string_view ignored;             // what changes by itself: patterns, separated by spaces
};

std::span<const DomainSpec> domain_table();
const DomainSpec *find_domain(std::string_view name);

// A collector's error gives a failed domain. Only cancellation throws.
Domain collect_safely(const std::function<Domain()> &collector);
// Collects a built-in domain or a command's, less what is ignored.
Domain collect(Context &context, const std::string &name);
Domain without_ignored(Domain domain, const Scope &scope, const std::string &name);

Domain collect_files(Context &context);
Domain collect_packages(Context &context);
Domain collect_systemd(Context &context);
Domain collect_sysctl(Context &context);
Domain collect_modules(Context &context);
Domain collect_mounts(Context &context);
Domain collect_sockets(Context &context);
Domain collect_processes(Context &context);
Domain collect_environment(Context &context);
Domain collect_directory(Context &context);
Domain collect_umask(Context &context);
Domain collect_descriptors(Context &context);
Domain collect_command(Context &context, const std::string &name);

struct Process {
    std::string pid;
    std::string name;
    std::string parent;
    uint64_t start = 0;   // in ticks since boot
    std::string eldest{}; // the topmost of the tests' processes above it, or itself
};

// This process's descendants, and the orphans that carry the marker.
std::vector<Process> tests_processes(const Context &context);

} // namespace tg::snapshot
