#include "base/findings.h"

#include <algorithm>
#include <fnmatch.h>

namespace tg {
namespace {

bool covers(const Acceptance &acceptance, const Finding &finding) {
    return acceptance.kind == finding.kind &&
           (acceptance.subject == finding.subject ||
            fnmatch(acceptance.subject.c_str(), finding.subject.c_str(), 0) == 0);
}

} // namespace

bool has_standing_errors(const Findings &findings, const Options &options) {
    return std::ranges::any_of(findings.items, [&](const Finding &finding) {
        const auto accepts = [&](const Acceptance &acceptance) { return covers(acceptance, finding); };
        return finding.severity == TG_SEVERITY_ERROR && std::ranges::none_of(options.acceptances, accepts);
    });
}

Findings unjudged(std::string_view cause) {
    Findings findings;
    findings.add({"unjudged", TG_SEVERITY_ERROR, "truegreen", std::string(cause)});
    return findings;
}

void conclude(Findings &findings, const Options &options, bool judged) {
    for (Finding &finding : findings.items) {
        for (const Acceptance &acceptance : options.acceptances) {
            if (finding.severity == TG_SEVERITY_ERROR && covers(acceptance, finding)) {
                finding.severity = TG_SEVERITY_WARNING;
                finding.accepted = acceptance.reason;
            }
        }
    }
    std::ranges::stable_sort(findings.items, std::greater(), &Finding::severity);
    findings.report_only = options.flag("report-only");
    if (judged)
        findings.verdict = has_standing_errors(findings, options) ? TG_VERDICT_RED : TG_VERDICT_GREEN;
}

tg_exit_code exit_code(const Findings &findings) {
    if (findings.report_only || findings.verdict == TG_VERDICT_GREEN)
        return TG_EXIT_GREEN;
    if (findings.verdict == TG_VERDICT_RED)
        return TG_EXIT_RED;
    return findings.verdict == TG_VERDICT_WAITING ? TG_EXIT_WAITING : TG_EXIT_UNJUDGED;
}

} // namespace tg
