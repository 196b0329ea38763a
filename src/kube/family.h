// An object with the children that it owns, and the writes between two readings of them.
#pragma once

#include "base/task.h"
#include "kube/explain.h"

namespace tg::kube {

struct Write {
    enum class Kind { created, updated, deleted };

    ObjectName name;
    Kind kind = Kind::updated;
    bool is_child = false;
    int pass = 0;
    Changes changes{};
    Strings managers{};
};

class Family {
public:
    Family(ObjectName target, Strings child_kinds)
        : name_(std::move(target)), child_kinds_(std::move(child_kinds)) {}

    // Reads them all again, and gives the writes since the last reading, less those that say nothing
    // about the controller: the nudge and its echoes, and the cluster's own bookkeeping on children.
    Task<std::vector<Write>> read(int pass, bool nudged);

    const Value &target() const { return target_; }
    const ObjectName &name() const { return name_; }
    bool was_seen() const { return !uid_.empty(); }
    size_t child_count() const { return members_.size() - (target_.is_set() ? 1 : 0); }
    // Why some children may have been missed; empty if none can have been.
    const std::string &blind_spot() const { return blind_spot_; }
    const Secrets &secrets() const { return secrets_; }

private:
    Task<std::vector<ObjectName>> list_children();

    ObjectName name_;
    Strings child_kinds_;
    std::string uid_;
    Value target_;
    std::map<std::string, Value> members_; // by uid
    std::string blind_spot_;
    Secrets secrets_;
};

} // namespace tg::kube
