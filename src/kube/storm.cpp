#include "kube/storm.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace tg::kube {
namespace {

constexpr size_t most_children_reported = 20;
constexpr size_t most_writes_shown_per_pass = 3;

using Writes = std::vector<const Write *>;

// The fields that came back to a value that they had left.
Changes cycles_in(const Writes &writes) {
    std::set<std::pair<std::string, std::string>> left;
    Changes cycles;
    for (const Write *write : writes) {
        for (const Change &change : write->changes) {
            if (left.contains({change.path, dump(change.after)}))
                cycles.push_back(change);
            left.emplace(change.path, dump(change.before));
        }
    }
    return cycles;
}

std::string by_whom(const Strings &managers) {
    return managers.empty() ? "" : " by " + join(managers, ", ");
}

std::string show_writes(const Writes &writes, const Secrets &secrets) {
    std::string text;
    std::map<int, size_t> seen;
    for (const Write *write : writes) {
        const size_t position = ++seen[write->pass];
        if (position == most_writes_shown_per_pass + 1)
            text += fmt::format("@@ pass {}: more writes\n", write->pass);
        if (position > most_writes_shown_per_pass)
            continue;
        const std::string_view what = write->kind == Write::Kind::created   ? "created"
                                      : write->kind == Write::Kind::deleted ? "deleted"
                                      : write->changes.empty()              ? "written with no net change"
                                                                            : "written";
        text += fmt::format("@@ pass {}: {}{}\n", write->pass, what, by_whom(write->managers));
        text += show_changes(write->name, write->changes, secrets);
    }
    return text;
}

std::string describe(const Writes &writes) {
    std::set<std::string> managers;
    std::set<int> passes;
    Changes changes;
    bool replaced = false;
    for (const Write *write : writes) {
        // The first pass may write what it likes.
        if (write->pass == 1)
            continue;
        managers.insert(write->managers.begin(), write->managers.end());
        passes.insert(write->pass);
        changes.insert(changes.end(), write->changes.begin(), write->changes.end());
        replaced = replaced || write->kind != Write::Kind::updated;
    }
    const std::string what = !changes.empty() ? list_paths(changes) + " rewritten"
                             : replaced       ? "created or deleted"
                                              : "resourceVersion moved with no net change";
    std::string text =
        fmt::format("{}{} in {} after the first.", what, by_whom({managers.begin(), managers.end()}),
                    passes.size() == 1 ? "1 pass" : fmt::format("{} passes", passes.size()));
    const Changes cycles = cycles_in(writes);
    if (!cycles.empty())
        text += fmt::format(" There is an A-B-A cycle in {}.", list_paths(cycles));
    std::erase_if(changes, [&](const Change &change) { return !cycles.empty() && !change.reordered; });
    const bool is_fight = std::ranges::any_of(cycles, [](const Change &change) {
        return !change.former_owners.empty() && change.former_owners != change.owners;
    });
    const std::string cause = is_fight && managers.size() > 1 ? "a fight between those managers"
                                                              : likely_cause(writes.front()->name, changes);
    return cause.empty() ? text : fmt::format("{} Likely cause: {}.", text, cause);
}

} // namespace

std::vector<Finding> report_storm(const Family &family, const std::vector<Write> &writes, int passes) {
    Writes own;
    std::map<std::string, Writes> children;
    for (const Write &write : writes)
        (write.is_child ? children[write.name.subject()] : own).push_back(&write);
    const auto settled = [](const Writes &list) { return list.empty() || list.back()->pass == 1; };
    std::erase_if(children, [&](const auto &entry) { return settled(entry.second); });

    std::vector<Finding> findings(1);
    Strings names;
    for (const auto &[subject, list] : children) {
        names.push_back(subject);
        if (findings.size() <= most_children_reported)
            findings.push_back({"write-storm", TG_SEVERITY_ERROR, subject,
                                fmt::format("A child of {}: {}", family.name().subject(), describe(list)),
                                show_writes(list, family.secrets())});
    }
    std::string message = fmt::format("It did not converge in {} passes", passes);
    message += settled(own) ? "." : ": " + describe(own);
    if (!names.empty())
        message += fmt::format(" Its children are still written: {}.", abridge(names));
    findings.front() = {.kind = "write-storm",
                        .subject = family.name().subject(),
                        .message = message,
                        .diff = settled(own) ? "" : show_writes(own, family.secrets()),
                        .advice = "Write only when the wanted state differs from the stored one. If it is "
                                  "still making progress, raise max-steps."};
    return findings;
}

} // namespace tg::kube
