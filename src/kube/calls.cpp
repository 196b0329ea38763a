#include "kube/calls.h"

#include "base/error.h"

namespace tg::kube {

void add_name(Fields &fields, const ObjectName &name, size_t row) {
    fields.add("api_version", name.api_version, row).add("kind", name.kind, row);
    fields.add("namespace", name.namespace_name, row).add("name", name.name, row);
}

ObjectName name_in(const Fields &row) {
    const auto text = [&](std::string_view name) { return std::string(row.text(name).value_or("")); };
    return {text("api_version"), text("kind"), text("namespace"), text("name")};
}

void require_ok(const Reply &reply, std::string_view call_name) {
    if (reply.status == TG_REPLY_UNSUPPORTED)
        fail(TG_ERROR_UNSUPPORTED, "the check needs the call '{}', which its caller lacks", call_name);
    if (!reply.ok())
        fail(TG_ERROR_IO, "cannot {}: {}", call_name, reply.message);
}

std::vector<Fields> reply_rows(const Reply &reply, std::string_view call_name, size_t count) {
    require_ok(reply, call_name);
    std::vector<Fields> rows = reply.fields.rows();
    if (rows.size() != count)
        fail(TG_ERROR_FORMAT, "the reply to '{}' has {} rows, not {}", call_name, rows.size(), count);
    return rows;
}

Value parse_stored(std::string_view json, const ObjectName &name) {
    Value object = parse_json(json, "the stored " + name.subject());
    if (uid_of(object).empty() || version_of(object).empty())
        fail(TG_ERROR_FORMAT,
             "{} came back without a uid or a resourceVersion, as from a fake client or a dry run; "
             "this check needs a real apiserver",
             name.subject());
    // Typed clients drop the kind, and without it a Secret would not be known as one.
    if (name_of(object).kind != name.kind || name_of(object).group() != name.group())
        fail(TG_ERROR_FORMAT, "{} came back without its apiVersion and kind", name.subject());
    return object;
}

Task<std::vector<Value>> get_objects(std::vector<ObjectName> names) {
    std::vector<Value> objects(names.size());
    if (names.empty())
        co_return objects;
    Fields fields;
    for (size_t i = 0; i < names.size(); ++i)
        add_name(fields, names[i], i);
    const Reply reply = co_await call("get", std::move(fields));
    const std::vector<Fields> rows = reply_rows(reply, "get", names.size());
    for (size_t i = 0; i < rows.size(); ++i) {
        if (const auto error = rows[i].text("error"))
            fail(TG_ERROR_IO, "cannot get {}: {}", names[i].subject(), *error);
        if (const auto json = rows[i].text("object"))
            objects[i] = parse_stored(*json, names[i]);
    }
    co_return objects;
}

Task<std::vector<std::vector<Value>>> get_histories(std::vector<Interval> intervals) {
    std::vector<std::vector<Value>> histories(intervals.size());
    if (intervals.empty())
        co_return histories;
    Fields fields;
    for (size_t i = 0; i < intervals.size(); ++i) {
        add_name(fields, name_of(*intervals[i].to), i);
        fields.add("from", version_of(*intervals[i].from), i).add("to", version_of(*intervals[i].to), i);
    }
    const Reply reply = co_await call("history", std::move(fields));
    if (!reply.ok())
        co_return histories;
    const std::vector<Fields> rows = reply_rows(reply, "history", intervals.size());
    for (size_t i = 0; i < rows.size(); ++i) {
        Value versions = parse_json(rows[i].text("versions").value_or("[]"), "a history");
        if (!versions.items.empty() && version_of(versions.items.back()) == version_of(*intervals[i].to))
            histories[i] = std::move(versions.items);
    }
    co_return histories;
}

Task<> wait_until(Instant time) {
    const Duration rest = std::chrono::ceil<Duration>(time - now());
    if (rest > Duration())
        co_await wait_for(rest);
}

} // namespace tg::kube
