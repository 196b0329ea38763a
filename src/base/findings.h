#pragma once

#include <string>
#include <utility>
#include <vector>

#include <truegreen/findings.h>

#include "base/options.h"

namespace tg {

struct Finding {
    std::string kind;
    tg_severity severity = TG_SEVERITY_ERROR;
    std::string subject;
    std::string message;
    std::string diff{};
    std::string detail{};   // a test's own output: present only if the user asked for it
    std::string advice{};   // what to do next
    std::string accepted{}; // the reason that the settings give
};

// What every check ends in.
struct Findings {
    tg_verdict verdict = TG_VERDICT_UNJUDGED;
    std::vector<Finding> items;
    std::vector<std::pair<std::string, int64_t>> counters;
    bool report_only = false;
    // Texts that go with the verdict, such as "state". Only JSON shows them.
    std::vector<std::pair<std::string, std::string>> fields{};

    void add(Finding finding) { items.push_back(std::move(finding)); }
};

// The findings of a check that could not be made.
Findings unjudged(std::string_view cause);

// Whether there is an error that the settings do not accept.
bool has_standing_errors(const Findings &findings, const Options &options);

// Applies the accepted findings and `report-only`, puts the worst first, and gives the verdict.
// A check that could not be `judged` stays unjudged whatever is accepted.
void conclude(Findings &findings, const Options &options, bool judged = true);

// The command's exit status for these findings.
tg_exit_code exit_code(const Findings &findings);

std::string render(const Findings &findings, tg_format format);

} // namespace tg
