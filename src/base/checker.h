// Steps a check that the caller drives. base/task.h says how to write one.
#pragma once

#include <deque>
#include <functional>

#include "base/cancel.h"
#include "base/findings.h"
#include "base/task.h"

namespace tg {

class Checker {
public:
    // `check` concludes its own findings. The options serve those of a check that never got that far.
    Checker(Task<Findings> check, Options options);
    Checker(const Checker &) = delete;
    Checker &operator=(const Checker &) = delete;

    // Throws what the check throws. truegreen/checker.h has the rules.
    const Action &next(size_t index);
    const Action &open_call(size_t index);
    void reply(size_t index, Reply reply);
    Findings finish() const;

private:
    Lane &lane_at(size_t index);
    void require_answered(const Lane &lane) const;
    void open_branches();
    void collect();

    Options options_;
    Lane main_;
    std::deque<Lane> branches_;
    Task<Findings> check_;
    std::optional<Findings> findings_;
    std::string failure_;
};

// The loop for a workflow that does the calls itself. Lanes call `perform` on threads of their own.
// It throws what the check or `perform` throws, and when cancelled.
using Perform = std::function<Reply(const Action &)>;
Findings drive(Checker &checker, const Perform &perform, Cancel *cancel = nullptr);

} // namespace tg
