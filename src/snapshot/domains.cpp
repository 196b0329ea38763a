#include "snapshot/domains.h"

#include <algorithm>

#include "base/error.h"

namespace tg::snapshot {
namespace {

constexpr bool settles = true;
constexpr bool at_once = false;

// clang-format off
constexpr DomainSpec table[] = {
    {"files", collect_files, Observer::snapshot, at_once,
     "__pycache__ .pytest_cache /etc/.pwd.lock /etc/.updated /etc/adjtime /etc/blkid.tab* /etc/lvm/cache "
     "/etc/cups/subscriptions.conf* /boot/grub/grubenv /boot/loader/random-seed"},
    {"packages", collect_packages, Observer::snapshot, at_once, ""},
    {"systemd", collect_systemd, Observer::snapshot, settles,
     "*.device *.scope *.slice user@*.service user-runtime-dir@*.service run-user-*.mount "
     "run-credentials-*.mount proc-sys-fs-binfmt_misc.* sys-kernel-debug-tracing.mount "
     "var-lib-docker-*.mount run-docker-*.mount run-containerd-*.mount var-lib-kubelet-*.mount"},
    {"sysctl", collect_sysctl, Observer::snapshot, at_once,
     "fs.aio-nr fs.dentry-state fs.file-nr fs.inode-nr fs.inode-state fs.quota.* fs.nfs.nsm_local_state "
     "kernel.ns_last_pid kernel.pty.nr kernel.tainted kernel.perf_event_max_sample_rate kernel.sched_domain.* "
     "kernel.random.boot_id kernel.random.entropy_avail kernel.random.uuid net.netfilter.nf_conntrack_count "
     "net.*.conf.veth* net.*.neigh.veth*"},
    {"modules", collect_modules, Observer::snapshot, at_once, "binfmt_misc *_diag"},
    {"mounts", collect_mounts, Observer::snapshot, at_once,
     "/run/user/* /run/credentials/* /proc/sys/fs/binfmt_misc /sys/kernel/debug/tracing /var/lib/docker/* "
     "/run/docker/* /run/containerd/* /var/lib/kubelet/*"},
    {"sockets", collect_sockets, Observer::snapshot, settles, "unix:*/pymp-*"},
    {"processes", collect_processes, Observer::guard_of_command, settles, ""},
    {"environment", collect_environment, Observer::guard_in_process, at_once,
     "_ COLUMNS LINES PYTEST_CURRENT_TEST COV_CORE_* TRUEGREEN_GUARD_*"},
    {"directory", collect_directory, Observer::guard_in_process, at_once, ""},
    {"umask", collect_umask, Observer::guard_in_process, at_once, ""},
    // Not a default: connection pools and lazily opened files are correct code.
    {"descriptors", collect_descriptors, std::nullopt, at_once, "anon_inode:* /dev/urandom /dev/random"},
};
// clang-format on

} // namespace

std::span<const DomainSpec> domain_table() {
    return table;
}

const DomainSpec *find_domain(std::string_view name) {
    const auto *found = std::ranges::find(table, name, &DomainSpec::name);
    return found != std::end(table) ? found : nullptr;
}

Domain collect_safely(const std::function<Domain()> &collector) {
    try {
        return collector();
    } catch (const Error &error) {
        if (error.status() == TG_ERROR_CANCELLED)
            throw;
        return failed(error.what());
    }
}

Domain without_ignored(Domain domain, const Scope &scope, const std::string &name) {
    const Filter filter(scope, name);
    std::erase_if(domain.items, [&](const Item &item) { return filter.ignores(item.subject()); });
    return domain;
}

Domain collect(Context &context, const std::string &name) {
    checkpoint(context.cancel);
    const DomainSpec *spec = find_domain(name);
    Domain domain = collect_safely(
        [&] { return spec != nullptr ? spec->collect(context) : collect_command(context, name); });
    if (name == "files") // the walk has pruned them
        return domain;
    return without_ignored(std::move(domain), context.scope, name);
}

} // namespace tg::snapshot
