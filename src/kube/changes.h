// What differs between two versions of an object, and who manages each field that does.
#pragma once

#include <map>

#include "base/text.h"
#include "kube/value.h"

namespace tg::kube {

struct Change {
    std::string path; // "spec.containers[name=web].image"
    Value before;
    Value after;
    Strings former_owners{};
    Strings owners{};
    bool reordered = false; // a list whose common items come in another order

    bool is_status() const { return path == "status" || path.starts_with("status."); }
    // The owners of a field that was removed are its former ones.
    const Strings &managers() const { return after.is_set() ? owners : former_owners; }
};

using Changes = std::vector<Change>;

// Leaves out resourceVersion, generation and managedFields, which every write may move.
Changes compare(const Value &before, const Value &after);

// One of an object's managedFields.
struct Writer {
    std::string manager;
    std::string operation;
    std::string subresource;

    auto operator<=>(const Writer &) const = default;
};

// The entries that were added or altered. Their times have whole seconds, so a write may show in none.
std::vector<Writer> writers_between(const Value &before, const Value &after);

// By manager, the fields that others lost to an apply by `manager`.
std::map<std::string, Strings> fields_taken(const Value &before, const Value &after,
                                            const std::string &manager);

} // namespace tg::kube
