#include "forge/ci.h"

#include <algorithm>
#include <fnmatch.h>

#include "base/hash.h"

namespace tg::forge {
namespace {

using State = Check::State;

// Gitea's globs spell alternatives {a,b}, and fnmatch's @(a|b).
std::string extended_glob(std::string_view pattern) {
    std::string extended;
    int depth = 0;
    for (const char c : pattern) {
        if (c == '{') {
            ++depth;
            extended += "@(";
        } else if (depth > 0 && (c == '}' || c == ',')) {
            depth -= c == '}' ? 1 : 0;
            extended += c == '}' ? ')' : '|';
        } else {
            extended += c == '(' || c == ')' || c == '|' ? std::string{'\\', c} : std::string{c};
        }
    }
    return extended;
}

bool satisfies(const Check &check, const RequiredCheck &required) {
    // A commit status does not say which app posted it.
    if (required.app > 0 && check.app > 0 && check.app != required.app)
        return false;
    return check.name == required.name ||
           (required.is_glob &&
            fnmatch(extended_glob(required.name).c_str(), check.name.c_str(), FNM_EXTMATCH) == 0);
}

std::string signature_of(const std::vector<const Check *> &checks) {
    // A sum, because forges list checks in any order.
    Digest sum;
    for (const Check *check : checks) {
        const Digest one = hash_bytes(std::to_string(check->id) + ' ' +
                                      std::to_string(static_cast<int>(check->state)) + ' ' + check->name);
        sum.high += one.high;
        sum.low += one.low;
    }
    return sum.hex();
}

} // namespace

Ci judge_ci(const Checks &checks, const RequiredChecks &required) {
    Ci ci;
    for (const RequiredCheck &wanted : required)
        if (std::ranges::none_of(checks, [&](const Check &check) { return satisfies(check, wanted); }))
            ci.awaited.push_back(wanted.name);

    const auto is_required = [&](const Check &check) {
        return required.empty() ||
               std::ranges::any_of(required, [&](const auto &wanted) { return satisfies(check, wanted); });
    };
    // A job is also skipped when its prerequisite fails, and that one need not be required.
    const bool skipped_one = std::ranges::any_of(
        checks, [&](const Check &check) { return check.state == State::skipped && is_required(check); });

    std::vector<const Check *> deciding;
    bool passed_one = false;
    for (const Check &check : checks) {
        const bool is_settled = check.state == State::success || check.state == State::skipped;
        if (!is_required(check) && (is_settled || !skipped_one)) {
            if (!is_settled && check.state != State::pending)
                ci.ignored.push_back(check.name);
            continue;
        }
        deciding.push_back(&check);
        passed_one |= check.state == State::success;
        if (check.state == State::pending)
            ci.awaited.push_back(check.name);
        else if (!is_settled)
            ci.failed.push_back(check);
    }

    ci.signature = signature_of(deciding);
    if (!ci.failed.empty()) {
        ci.state = TG_CI_FAILURE;
        ci.only_cancelled = std::ranges::count(ci.failed, State::failure, &Check::state) == 0;
    } else if (!ci.awaited.empty()) {
        ci.state = TG_CI_PENDING;
    } else if (passed_one) {
        ci.state = TG_CI_SUCCESS;
    }
    return ci;
}

Strings names_of(const Checks &checks) {
    Strings names;
    for (const Check &check : checks)
        names.push_back(check.name);
    return names;
}

Findings ci_findings(const Ci &ci, std::string_view commit) {
    Findings findings;
    for (const Check &check : ci.failed)
        findings.add({"check-failed", TG_SEVERITY_ERROR, check.name,
                      std::string(trim((check.state == State::cancelled ? "was cancelled " : "failed ") +
                                       check.url))});
    for (const std::string &name : ci.ignored)
        findings.add({"check-optional", TG_SEVERITY_WARNING, name, "is not green, and is not required"});
    for (const std::string &name : ci.awaited)
        findings.add({"check-pending", TG_SEVERITY_NOTE, name, "has not finished"});
    if (ci.state == TG_CI_NONE)
        findings.add({"no-ci", TG_SEVERITY_NOTE, std::string(commit), "no check ran on this commit"});
    constexpr tg_verdict verdicts[] = {TG_VERDICT_UNJUDGED, TG_VERDICT_WAITING, TG_VERDICT_GREEN,
                                       TG_VERDICT_RED};
    findings.verdict = verdicts[ci.state];
    return findings;
}

} // namespace tg::forge
