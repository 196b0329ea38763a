#include "kube/apply_effect.h"

#include <algorithm>
#include <set>

#include "kube/object.h"

namespace tg::kube {
namespace {

bool is_managed_by(const Change &change, const std::string &manager) {
    return std::ranges::count(change.managers(), manager) > 0;
}

std::set<std::string> paths_of(const Changes &changes) {
    std::set<std::string> paths;
    for (const Change &change : changes) {
        // The server stores a Secret's stringData under data.
        std::string_view key = change.path;
        paths.insert(consume(key, "stringData.") ? "data." + std::string(key) : change.path);
    }
    return paths;
}

// The stored changes that a difference between the two payloads accounts for.
Changes changes_from_payload(const Reapply &apply) {
    if (apply.payload == apply.previous_payload)
        return {};
    const std::set<std::string> edited = paths_of(compare(apply.previous_payload, apply.payload));
    Changes changes = compare(apply.previous, apply.after);
    std::erase_if(changes, [&](const Change &change) {
        return !is_managed_by(change, apply.manager) && (change.is_status() || !edited.contains(change.path));
    });
    return changes;
}

Strings rivals_behind(const Reapply &apply, const Changes &undone) {
    std::set<std::string> rivals;
    for (const Change &change : undone)
        rivals.insert(change.former_owners.begin(), change.former_owners.end());
    for (const auto &[rival, fields] : fields_taken(apply.before, apply.after, apply.manager))
        rivals.insert(rival);
    rivals.erase(apply.manager);
    if (rivals.empty())
        return {"an unnamed writer"};
    return {rivals.begin(), rivals.end()};
}

} // namespace

Effect effect_of(const Reapply &apply) {
    if (version_of(apply.before) == version_of(apply.after))
        return {};
    if (uid_of(apply.previous) != uid_of(apply.after))
        return {Effect::Kind::obscured};
    if (Changes changes = changes_from_payload(apply); !changes.empty())
        return {Effect::Kind::changed, std::move(changes)};

    const std::vector<Writer> writers = writers_between(apply.before, apply.after);
    const bool we_wrote = std::ranges::count(writers, Writer{apply.manager, "Apply", ""}) > 0;
    Changes changes = compare(apply.before, apply.after);
    const size_t foreign = std::ranges::count_if(changes, [&](const Change &change) {
        return change.is_status() || !(change.managers().empty() || is_managed_by(change, apply.manager));
    });
    if (!we_wrote && (foreign > 0 || !writers.empty()))
        return {apply.one_write ? Effect::Kind::none : Effect::Kind::obscured};

    const std::set<std::string> lasting = paths_of(compare(apply.previous, apply.after));
    Changes undone;
    std::ranges::copy_if(changes, std::back_inserter(undone),
                         [&](const Change &change) { return !lasting.contains(change.path); });
    if (!undone.empty())
        return {Effect::Kind::restored, undone, rivals_behind(apply, undone)};
    const bool changed_own = std::ranges::any_of(
        changes, [&](const Change &change) { return is_managed_by(change, apply.manager); });
    const bool is_certain = we_wrote && apply.one_write;
    return {changed_own && is_certain ? Effect::Kind::changed : Effect::Kind::bump, std::move(changes)};
}

} // namespace tg::kube
