// Puts changes into words: both values, the likely cause, and never a Secret's value.
#pragma once

#include <set>

#include "kube/changes.h"
#include "kube/object.h"

namespace tg::kube {

// The values of the Secrets that a check has met, so that their copies in other objects stay hidden too.
class Secrets {
public:
    void learn(const Value &object);
    bool appear_in(std::string_view text) const;

private:
    void add(const std::string &value);

    // None starts with another, so only the last that sorts before a text can start that text.
    std::set<std::string, std::less<>> values_;
};

// The first few changes, each as its path, a "-" line and a "+" line.
std::string show_changes(const ObjectName &name, const Changes &changes, const Secrets &secrets);

// "data.a, data.b and 3 more"
std::string list_paths(const Changes &changes);

// "a timestamp", "a random value and a reordered list"; empty if the values suggest nothing.
std::string likely_cause(const ObjectName &name, const Changes &changes);

// The empty lists, empty maps and nulls of a payload that the server does not store as they were sent.
Changes normalised_fields(const Value &payload, const Value &stored);
// "an empty list", "an empty map or a null"
std::string describe_empties(const Changes &normalised);

} // namespace tg::kube
