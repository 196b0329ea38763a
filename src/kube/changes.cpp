#include "kube/changes.h"

#include <algorithm>
#include <deque>
#include <set>

#include <fmt/core.h>

namespace tg::kube {
namespace {

const Value absent;

// A manager's place in its FieldsV1 tree, which follows the walk down the object.
struct Claim {
    std::string_view manager;
    const Value *fields;
};

// One version's value at the current path.
struct Side {
    const Value &value;
    std::vector<Claim> claims;
};

const std::vector<Value> &entries_of(const Value &object) {
    return object["metadata"]["managedFields"].items;
}

Writer writer_of(const Value &entry) {
    return {entry["manager"].text, entry["operation"].text, entry["subresource"].text};
}

Side root_of(const Value &object) {
    Side root{object, {}};
    for (const Value &entry : entries_of(object))
        if (!entry["fieldsV1"].items.empty())
            root.claims.push_back({entry["manager"].text, &entry["fieldsV1"]});
    return root;
}

// FieldsV1 names a list's item by its merge keys, or by its value in a set.
std::string item_step(const Value &fields, const Value &item) {
    const auto keyed =
        std::ranges::find_if(fields.items, [](const Value &v) { return v.key.starts_with("k:"); });
    if (keyed == fields.items.end())
        return "v:" + dump(item);
    Value keys = parse_json(std::string_view(keyed->key).substr(2), "a key of managedFields");
    for (Value &key : keys.items)
        if (item[key.key].is_set())
            key = item[key.key];
    return "k:" + dump(keys);
}

Side descend(const Side &parent, const Value &child) {
    Side side{child, {}};
    const bool in_list = parent.value.kind == Value::Kind::list;
    for (const Claim &claim : parent.claims) {
        const Value &fields = (*claim.fields)[in_list ? item_step(*claim.fields, child) : "f:" + child.key];
        if (fields.is_set())
            side.claims.push_back({claim.manager, &fields});
    }
    // A claim that ends above covers an atomic list or map whole.
    if (side.claims.empty())
        std::ranges::copy_if(parent.claims, std::back_inserter(side.claims),
                             [](const Claim &claim) { return claim.fields->items.empty(); });
    return side;
}

Strings managers_of(const Side &side) {
    std::set<std::string> names;
    for (const Claim &claim : side.claims)
        names.emplace(claim.manager);
    return {names.begin(), names.end()};
}

std::string label_of(const Value &item) {
    for (const std::string_view key : {"name", "type"})
        if (!item[key].text.empty())
            return fmt::format("{}={}", key, item[key].text);
    return "";
}

constexpr size_t unmatched = SIZE_MAX;

// For each new item, the index of the old one that it continues: an equal one, else one with the same
// label, else the next that has no label.
std::vector<size_t> match_items(const std::vector<Value> &before, const std::vector<Value> &after) {
    std::vector<size_t> matches(after.size(), unmatched);
    std::vector<bool> used(before.size());
    for (const auto identify : {dump, label_of}) {
        std::map<std::string, std::deque<size_t>> waiting;
        for (size_t i = 0; i < before.size(); ++i)
            if (!used[i])
                waiting[identify(before[i])].push_back(i);
        for (size_t i = 0; i < after.size(); ++i) {
            const auto found = matches[i] == unmatched ? waiting.find(identify(after[i])) : waiting.end();
            if (found == waiting.end() || found->second.empty())
                continue;
            matches[i] = found->second.front();
            used[matches[i]] = true;
            found->second.pop_front();
        }
    }
    return matches;
}

struct Comparison {
    Changes changes;

    Change &note(const std::string &path, const Side &before, const Side &after) {
        return changes.emplace_back(
            Change{path, before.value, after.value, managers_of(before), managers_of(after)});
    }

    void values(const std::string &path, const Side &before, const Side &after) {
        if (before.value == after.value || path == "metadata.resourceVersion" ||
            path == "metadata.generation" || path == "metadata.managedFields")
            return;
        const auto both_are = [&](Value::Kind kind) {
            const auto fits = [&](const Value &v) { return v.kind == kind || !v.is_set(); };
            return fits(before.value) && fits(after.value) &&
                   before.value.items.size() + after.value.items.size() > 0;
        };
        if (both_are(Value::Kind::map))
            maps(path.empty() ? "" : path + ".", before, after);
        else if (both_are(Value::Kind::list))
            lists(path, before, after);
        else
            note(path, before, after);
    }

    void maps(const std::string &prefix, const Side &before, const Side &after) {
        for (const Value &member : after.value.items)
            values(prefix + member.key, descend(before, before.value[member.key]), descend(after, member));
        for (const Value &member : before.value.items)
            if (after.value[member.key].kind == Value::Kind::absent)
                values(prefix + member.key, descend(before, member), Side{absent, {}});
    }

    void lists(const std::string &path, const Side &before, const Side &after) {
        const std::vector<Value> &old_items = before.value.items;
        const std::vector<Value> &new_items = after.value.items;
        const auto path_of = [&](const Value &item, size_t index) {
            const std::string label = label_of(item);
            return fmt::format("{}[{}]", path, label.empty() ? std::to_string(index) : label);
        };
        const Side nothing{absent, {}};
        std::vector<size_t> kept = match_items(old_items, new_items);
        for (size_t i = 0; i < new_items.size(); ++i) {
            if (kept[i] == unmatched)
                note(path_of(new_items[i], i), nothing, descend(after, new_items[i]));
            else if (old_items[kept[i]] != new_items[i])
                values(path_of(new_items[i], i), descend(before, old_items[kept[i]]),
                       descend(after, new_items[i]));
        }
        std::erase(kept, unmatched);
        if (!std::ranges::is_sorted(kept))
            note(path, before, after).reordered = true;
        std::ranges::sort(kept);
        for (size_t i = 0; i < old_items.size(); ++i)
            if (!std::ranges::binary_search(kept, i))
                note(path_of(old_items[i], i), descend(before, old_items[i]), nothing);
    }
};

void list_leaves(const Value &fields, const std::string &path, std::set<std::string> &leaves) {
    if (fields.items.empty() && !path.empty())
        leaves.insert(path);
    for (const Value &field : fields.items) {
        std::string_view name = field.key;
        if (consume(name, "f:"))
            list_leaves(field, fmt::format("{}{}{}", path, path.empty() ? "" : ".", name), leaves);
        else if (name.size() > 2)
            list_leaves(field, fmt::format("{}[{}]", path, name.substr(2)), leaves);
    }
}

std::map<std::string, std::set<std::string>> fields_by_manager(const Value &object) {
    std::map<std::string, std::set<std::string>> fields;
    for (const Value &entry : entries_of(object))
        list_leaves(entry["fieldsV1"], "", fields[entry["manager"].text]);
    return fields;
}

} // namespace

Changes compare(const Value &before, const Value &after) {
    Comparison comparison;
    comparison.values("", root_of(before), root_of(after));
    return std::move(comparison.changes);
}

std::vector<Writer> writers_between(const Value &before, const Value &after) {
    std::vector<Writer> writers;
    for (const Value &entry : entries_of(after))
        if (std::ranges::count(entries_of(before), entry) == 0)
            writers.push_back(writer_of(entry));
    return writers;
}

std::map<std::string, Strings> fields_taken(const Value &before, const Value &after,
                                            const std::string &manager) {
    std::map<std::string, Strings> taken;
    if (!before.is_set())
        return taken;
    auto held = fields_by_manager(after);
    // A Secret's stringData overwrites its data, yet leaves that with its old owner.
    const auto is_overwritten = [&](std::string_view key) {
        return consume(key, "data.") && held[manager].contains("stringData." + std::string(key)) &&
               before["data"][key] != after["data"][key];
    };
    for (const auto &[other, fields] : fields_by_manager(before))
        for (const std::string &field : fields)
            if (other != manager &&
                (is_overwritten(field) || (!held[other].contains(field) && held[manager].contains(field))))
                taken[other].push_back(field);
    return taken;
}

} // namespace tg::kube
