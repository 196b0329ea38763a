#include "kube/family.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "kube/calls.h"
#include "kube/checks.h"

namespace tg::kube {
namespace {

bool is_platform(const std::string &manager) {
    return manager == "kube-controller-manager" || manager == "kube-scheduler" || manager == "kubelet" ||
           manager == "kube-apiserver" || manager == "k3s";
}

// Nudging a Deployment raises its generation, and its controller copies the annotation to a ReplicaSet.
bool echoes_nudge(const Change &change) {
    if (change.path.ends_with(nudge_annotation))
        return true;
    return change.is_status() && change.path.ends_with(".observedGeneration") && change.after.is_set() &&
           std::pair(change.after.text.size(), change.after.text) >
               std::pair(change.before.text.size(), change.before.text);
}

// A field that was removed shows only its former owner, who need not be the one who removed it.
bool is_bookkeeping(const Change &change) {
    return (change.is_status() ||
            (change.after.is_set() && change.path.starts_with("metadata.annotations."))) &&
           !change.managers().empty() && std::ranges::all_of(change.managers(), is_platform);
}

Strings managers_behind(const Changes &changes, const Value &before, const Value &after) {
    std::set<std::string> managers;
    for (const Change &change : changes)
        managers.insert(change.owners.begin(), change.owners.end());
    // A manager's entry also changes when another takes a field from it, so owners are the better witness.
    // A field that was removed has none.
    if (managers.empty())
        for (const Writer &writer : writers_between(before, after))
            managers.insert(writer.manager);
    return {managers.begin(), managers.end()};
}

void add_update(std::vector<Write> &writes, Write write, const Value &before, const Value &after,
                bool nudged) {
    write.changes = compare(before, after);
    const size_t excused = std::erase_if(write.changes, [&](const Change &change) {
        return (nudged && echoes_nudge(change)) || (write.is_child && is_bookkeeping(change));
    });
    const bool same_generation =
        before["metadata"]["generation"].text == after["metadata"]["generation"].text;
    if (excused > 0 && write.changes.empty() && (nudged || same_generation))
        return;
    write.managers = managers_behind(write.changes, before, after);
    writes.push_back(std::move(write));
}

} // namespace

Task<std::vector<ObjectName>> Family::list_children() {
    Fields fields;
    fields.add("namespace", name_.namespace_name).add("kinds", join(child_kinds_, ","));
    const Reply reply = co_await call("list", std::move(fields));
    std::vector<ObjectName> children;
    if (reply.status == TG_REPLY_UNSUPPORTED) {
        blind_spot_ = "the client cannot list objects";
        co_return children;
    }
    require_ok(reply, "list");
    Strings failures;
    for (const Fields &row : reply.fields.rows()) {
        ObjectName type = name_in(row);
        if (const auto error = row.text("error")) {
            failures.push_back(fmt::format("{}: {}", type.kind, *error));
            continue;
        }
        const Value list = parse_json(row.text("list").value_or(""), "a list of " + type.kind);
        for (const Value &item : list["items"].items) {
            const auto is_ours = [&](const Value &owner) { return owner["uid"].text == uid_; };
            if (std::ranges::any_of(item["metadata"]["ownerReferences"].items, is_ours))
                children.push_back(
                    {type.api_version, type.kind, name_of(item).namespace_name, name_of(item).name});
        }
    }
    if (!failures.empty())
        blind_spot_ = abridge(failures);
    co_return children;
}

Task<std::vector<Write>> Family::read(int pass, bool nudged) {
    std::vector<Value> objects = co_await get_objects(std::vector(1, name_));
    target_ = objects.front();
    const std::string former_uid = uid_;
    if (target_.is_set()) {
        uid_ = uid_of(target_);
        name_.namespace_name = name_of(target_).namespace_name;
    }
    if (was_seen()) {
        std::vector<ObjectName> names = co_await list_children();
        std::vector<Value> children = co_await get_objects(std::move(names));
        std::ranges::move(children, std::back_inserter(objects));
    }
    std::map<std::string, Value> members;
    for (Value &object : objects) {
        secrets_.learn(object);
        if (const std::string uid = uid_of(object); !uid.empty())
            members[uid] = std::move(object);
    }

    const auto write_of = [&](const Value &object, Write::Kind kind) {
        return Write{name_of(object), kind, uid_of(object) != uid_ && uid_of(object) != former_uid, pass};
    };
    std::vector<Write> writes;
    std::vector<Interval> intervals;
    for (const auto &[uid, object] : members_)
        if (!members.contains(uid))
            writes.push_back(write_of(object, Write::Kind::deleted));
    for (const auto &[uid, object] : members) {
        const auto known = members_.find(uid);
        if (known == members_.end())
            writes.emplace_back(write_of(object, Write::Kind::created)).managers =
                managers_behind({}, {}, object);
        else if (version_of(known->second) != version_of(object))
            intervals.push_back({&known->second, &object});
    }
    std::vector<std::vector<Value>> histories = co_await get_histories(intervals);
    for (size_t i = 0; i < intervals.size(); ++i) {
        if (histories[i].empty())
            histories[i].push_back(*intervals[i].to);
        const Value *before = intervals[i].from;
        for (const Value &after : histories[i]) {
            secrets_.learn(after);
            add_update(writes, write_of(*intervals[i].to, Write::Kind::updated), *before, after, nudged);
            before = &after;
        }
    }
    members_ = std::move(members);
    co_return writes;
}

} // namespace tg::kube
