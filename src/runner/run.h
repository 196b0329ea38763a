#pragma once

#include "base/cancel.h"
#include "base/findings.h"
#include "workspace/fingerprint.h"

namespace tg {

// Runs a test command, retries and confirms as needed, records the evidence and gives the verdict.
Findings run_gated(const Strings &command, const Options &options, Cancel *cancel);

// The fingerprints that a run would have.
struct FingerprintSurvey {
    std::string workspace;
    std::map<std::string, std::string, std::less<>> packages;
    std::string tree;
    std::string as_text;
    std::string as_json;

    const std::string &of(std::string_view package) const;
    const std::string &render(tg_format format) const;
};

// With no command, it is that of all the tests under no flags.
FingerprintSurvey survey_fingerprints(const Strings &command, const Options &options, Cancel *cancel);

} // namespace tg
