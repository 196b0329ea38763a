// Our own client: it answers the judges' calls, and remembers what it must undo.
#pragma once

#include <set>

#include "base/findings.h"
#include "base/task.h"
#include "kube/api.h"

namespace tg::kube {

class Cluster {
public:
    Cluster(const Options &options, Cancel *cancel);

    Api &api() { return api_; }

    // Calls that need the user's code, "render" and "reconcile", are unsupported.
    Reply answer(const Action &action);

    // Deletes the objects that it created, unless told to keep them, and takes its nudge back, even after
    // a cancellation. Returns a warning for each thing that remains.
    std::vector<Finding> clean_up();
    // Cleans up, and adds those warnings.
    Findings finish(Findings findings);

private:
    // An object that did not exist before we applied it.
    struct Creation {
        ObjectName name;
        std::string manager;
        std::string uid{}; // empty unless the server said that our apply created it
    };

    Fields get(const std::vector<Fields> &rows);
    Fields apply(const std::vector<Fields> &rows);
    void note_applied(const ObjectName &name, const net::Response &response);
    void await_kind(const ObjectName &name);
    Reply patch(const Fields &call);
    void delete_wave(std::vector<Creation> wave, std::vector<Finding> &remains);

    Api api_;
    bool keeps_;
    std::set<std::string> absent_;              // by identity
    std::map<std::string, Creation> creations_; // by identity
    std::set<std::string> defined_kinds_;       // "apiVersion kind", of the definitions that we applied
    std::optional<ObjectName> nudged_;
};

} // namespace tg::kube
