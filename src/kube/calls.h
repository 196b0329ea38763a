// The calls that the judges make of a Kubernetes client. truegreen/kube.h documents them.
#pragma once

#include "base/task.h"
#include "kube/object.h"

namespace tg::kube {

// Kubernetes timestamps have whole seconds, so only events this far apart are sure to be told apart.
constexpr Duration second_gap(1020);

void add_name(Fields &fields, const ObjectName &name, size_t row);
ObjectName name_in(const Fields &row);

// Throws TG_ERROR_IO unless the call succeeded.
void require_ok(const Reply &reply, std::string_view call_name);
// The same, and that it answered each of `count` rows.
std::vector<Fields> reply_rows(const Reply &reply, std::string_view call_name, size_t count);

// Reads a stored object, and refuses one that no real apiserver would give.
Value parse_stored(std::string_view json, const ObjectName &name);

// An object that does not exist is absent.
Task<std::vector<Value>> get_objects(std::vector<ObjectName> names);

struct Interval {
    const Value *from;
    const Value *to;
};

// For each interval, the last versions that were stored after `from`, ending with `to`; or none if the
// client cannot tell.
Task<std::vector<std::vector<Value>>> get_histories(std::vector<Interval> intervals);

Task<> wait_until(Instant time);

} // namespace tg::kube
