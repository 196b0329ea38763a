// Plays a sequence on a fresh store and on a model, side by side.
#pragma once

#include <map>

#include "base/task.h"
#include "contract/contract.h"

namespace tg::contract {

struct Failure {
    Sequence sequence; // up to the operation that went wrong
    Mismatch mismatch;
};

// The store under test, and what has been learnt of it.
struct Subject {
    const Contract &contract;
    const Options &options;
    std::map<std::string, std::string> refusals{}; // an input that it may refuse, and its first error for it
    bool lacks_reopen = false;
    int64_t operations = 0;
};

// These throw when the harness fails rather than the store, since then nothing can be judged.
Task<std::optional<Failure>> replay(Subject &subject, const Sequence &sequence);
Task<> reset_store();
Task<Reply> perform(const Operation &operation);

// Not ok if the hook is there and refused.
Task<Reply> ensure_session(std::string session);

} // namespace tg::contract
