// The machine's state under a guard, looked at again and again.
#pragma once

#include "snapshot/file_watch.h"

namespace tg::snapshot {

class Tracker {
public:
    // Takes the first snapshot. With `watches`, files are followed by their events.
    Tracker(Context context, bool watches);

    const Context &context() const { return context_; }
    void use_token(Cancel *cancel) { context_.cancel = cancel; }
    const Snapshot &first() const { return first_; }
    const Snapshot &latest() const { return latest_; }
    int64_t walks() const { return watch_ ? watch_->walks() : 0; }

    // The first call for a name gives its first state, and each later one serves the next look.
    void supply(const std::string &name, Domain domain);
    bool is_supplied(const std::string &name) const { return supplied_.contains(name); }

    // Looks at one domain again. If that fails, it keeps what it knew and returns the failed domain.
    std::optional<Domain> look(const std::string &name, Changes &changes);
    // Makes the next look read every file and query every database.
    void distrust();

private:
    Context context_;
    std::optional<FileWatch> watch_;
    Snapshot first_;
    Snapshot latest_;
    std::map<std::string, std::optional<Domain>> supplied_;
};

} // namespace tg::snapshot
