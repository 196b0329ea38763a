// The task as JSON. Each record's members are listed once, for reading and writing alike.
#include <algorithm>
#include <array>

#include "babysit/task.h"
#include "base/json.h"
#include "base/json_value.h"

namespace tg::babysit {
namespace {

constexpr int64_t version = 1;
// Far above any real count or time, and far enough below overflow to add to.
constexpr int64_t largest_number = int64_t{1} << 53;

auto names_of(tg_phase /*kind*/) {
    std::array<std::string_view, TG_PHASE_PARKED + 1> names;
    for (size_t i = 0; i < names.size(); ++i)
        names[i] = phase_name(static_cast<tg_phase>(i));
    return names;
}

auto names_of(Fixer /*kind*/) {
    return std::array<std::string_view, 4>{"idle", "asked", "succeeded", "failed"};
}

// Those that are never stored have no name.
auto names_of(Action::Kind /*kind*/) {
    return std::array<std::string_view, 8>{"",         "",     "", "comment", "close_issue", "reopen_issue",
                                           "withdraw", "rerun"};
}

template <typename Record, typename Visit>
void for_members(Record &record, Visit &&visit) {
    using Plain = std::remove_const_t<Record>;
#define MEMBER(name) visit(#name, record.name)
    if constexpr (std::is_same_v<Plain, Thread>) {
        MEMBER(number), MEMBER(is_issue), MEMBER(repo);
    } else if constexpr (std::is_same_v<Plain, Action>) {
        MEMBER(kind), MEMBER(thread), MEMBER(text), MEMBER(key), MEMBER(jobs);
    } else if constexpr (std::is_same_v<Plain, Watch>) {
        MEMBER(commit), MEMBER(since), MEMBER(steady), MEMBER(steady_since);
        MEMBER(reruns), MEMBER(rerun_of), MEMBER(rerun_at);
        MEMBER(update_sent), MEMBER(merge_sent), MEMBER(merge_ticket);
    } else {
        visit("state", record.phase);
        MEMBER(reason), MEMBER(detail), MEMBER(iterations), MEMBER(merge_commit), MEMBER(warnings);
        MEMBER(repository), MEMBER(first_pull), MEMBER(issue), MEMBER(title), MEMBER(body);
        MEMBER(started), MEMBER(entered), MEMBER(deadline), MEMBER(not_before), MEMBER(resumes);
        MEMBER(pull), MEMBER(last_pull), MEMBER(branches), MEMBER(branch), MEMBER(base), MEMBER(head);
        MEMBER(approved_head), MEMBER(may_auto_merge), MEMBER(had_no_ci), MEMBER(optional_checks);
        MEMBER(updates), MEMBER(watch), MEMBER(iterations_at_resume), MEMBER(fruitless_runs);
        MEMBER(fixer), MEMBER(fixer_failure), MEMBER(context), MEMBER(tip_before_fixer);
        MEMBER(is_guarded), MEMBER(edits_before_fixer), MEMBER(outbox), MEMBER(counters);
    }
#undef MEMBER
}

using Counters = std::map<std::string, int64_t>;

template <typename T>
concept List = requires(T list) {
    list.emplace_back();
};

template <typename T>
Json encode(const T &value) {
    if constexpr (std::is_same_v<T, bool>) {
        return Json::boolean(value);
    } else if constexpr (std::is_same_v<T, int64_t>) {
        return Json::integer(value);
    } else if constexpr (std::is_same_v<T, Duration>) {
        return Json::integer(value.count());
    } else if constexpr (std::is_same_v<T, std::string>) {
        return Json::text(value);
    } else if constexpr (std::is_enum_v<T>) {
        return Json::text(names_of(value).at(static_cast<size_t>(value)));
    } else if constexpr (List<T>) {
        Json list = Json::array();
        for (const auto &item : value)
            list.push(encode(item));
        return list;
    } else {
        Json object = Json::object();
        if constexpr (std::is_same_v<T, Task>)
            object.set("version", Json::integer(version));
        if constexpr (std::is_same_v<T, Counters>)
            for (const auto &[name, count] : value)
                object.set(name, encode(count));
        else
            for_members(value,
                        [&](const char *name, const auto &member) { object.set(name, encode(member)); });
        return object;
    }
}

template <typename T>
void decode(const JsonValue &json, T &value, std::string_view name) {
    using Type = JsonValue::Type;
    const auto expect = [&](bool holds) {
        if (!holds)
            fail(TG_ERROR_FORMAT, "'{}' is missing or wrong", printable(name));
    };
    if constexpr (std::is_same_v<T, bool>) {
        expect(json.type == Type::boolean);
        value = json.is_true();
    } else if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, Duration>) {
        expect(json.type == Type::integer && json.integer >= 0 && json.integer < largest_number);
        value = T(json.integer);
    } else if constexpr (std::is_same_v<T, std::string>) {
        expect(json.type == Type::text);
        value = json.text;
    } else if constexpr (std::is_enum_v<T>) {
        const auto names = names_of(value);
        const auto found = std::ranges::find(names, json.text);
        expect(!json.text.empty() && found != names.end());
        value = static_cast<T>(found - names.begin());
    } else if constexpr (List<T>) {
        expect(json.type == Type::array);
        for (const JsonValue &item : json.items)
            decode(item, value.emplace_back(), name);
    } else if constexpr (std::is_same_v<T, Counters>) {
        expect(json.type == Type::object);
        for (const JsonValue &item : json.items)
            decode(item, value[printable(item.key)], name);
    } else {
        expect(json.type == Type::object);
        for_members(value, [&](const char *member, auto &field) { decode(json[member], field, member); });
    }
}

} // namespace

std::string encode_task(const Task &task) {
    return encode(task).dump() + "\n";
}

Task decode_task(std::string_view document, std::string_view name) try {
    consume(document, "\xEF\xBB\xBF");
    const std::optional<JsonValue> json = JsonValue::parse(document);
    if (!json)
        fail(TG_ERROR_FORMAT, "it is not JSON in UTF-8");
    if ((*json)["version"].integer != version)
        fail(TG_ERROR_FORMAT, "its version is {}, and this truegreen reads {}", (*json)["version"].integer,
             version);
    Task task;
    decode(*json, task, "the document");
    const bool needs_pull = task.phase == TG_PHASE_MRCI || task.phase == TG_PHASE_MERGE;
    const bool needs_commit = task.phase == TG_PHASE_MAIN_CI || task.phase == TG_PHASE_DONE;
    if ((needs_pull && task.pull == 0) || (needs_commit && task.merge_commit.empty()))
        fail(TG_ERROR_FORMAT, "the state {} has no {}", phase_name(task.phase),
             needs_pull ? "pull" : "merge_commit");
    return task;
} catch (const Error &error) {
    fail(error.status(), "{} is not a babysitter's state: {}", name, error.what());
}

} // namespace tg::babysit
