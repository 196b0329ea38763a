#pragma once

#include "gate/recorder.h"
#include "gate/verdict.h"

namespace tg {

// The policy and the code as they were before the tests ran, and the way from executions to findings.
class Gate {
public:
    // `outputs` are files that the run will write.
    Gate(Workspace workspace, const Strings &outputs, Cancel *cancel);
    Gate(const Gate &) = delete;
    Gate &operator=(const Gate &) = delete;

    Fingerprints &fingerprints() { return fingerprints_; }
    Recorder &recorder() { return recorder_; }
    Policy policy() const;

    bool excuses(std::string_view package, std::string_view test) const;

    // Learns what it can about the conditions of a run from its report alone.
    void learn_conditions(const Report &report);

    // Records and judges a run that something else made.
    Findings judge_report(const Report &report, int exit_code);

    // Gives the verdict, and writes the output files. `more` are those of another check of the same run.
    Findings finish(const History &history, const std::vector<Finding> &more = {}, bool is_judged = true);

private:
    Workspace workspace_;
    Quarantine quarantine_;
    Fingerprints fingerprints_;
    Recorder recorder_;
    Cancel *cancel_;
    bool has_judged_ = false;
    int64_t opened_unix_ = unix_now();
};

} // namespace tg
