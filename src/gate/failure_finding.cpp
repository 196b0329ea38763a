#include "gate/failure_finding.h"

#include <fmt/core.h>

namespace tg {
namespace {

std::string story(const Failure &failure, const History &history) {
    const std::string_view failed = failure.timed_out ? "timed out" : "failed";
    switch (failure.nature()) {
    case Nature::failing:
        return failure.fails() == 1 ? fmt::format("it {} on its only attempt", failed)
                                    : fmt::format("it {} on all {} attempts", failed, failure.fails());
    case Nature::flaky:
        return fmt::format("it {} on {} of {} attempts with no change to the code", failed, failure.fails(),
                           failure.fails() + failure.passes());
    case Nature::order_dependent:
        return fmt::format("it passes alone, but {} in its suite and on every replay of that ({})", failed,
                           count_of(failure.replay.fails, "replay"));
    case Nature::undecided:
        break;
    }
    if (failure.code_changed)
        return fmt::format("it {} and also passed, but the code changed in between", failed);
    if (failure.fails() == failure.confirm.fails)
        return fmt::format("it passed at first, but {} with the excused tests skipped", failed);
    return fmt::format("it {} in its suite, and passed only outside it{}", failed,
                       history.ran_out_of_time ? "; the retry budget left no time for a replay" : "");
}

std::string quarantine_words(const Failure &failure, const std::string &name) {
    const bool looks_like_flag = failure.test.package.starts_with('-') || name.starts_with('-');
    return (looks_like_flag ? "-- " : "") + shell_line({failure.test.package, name});
}

void excuse(Finding &finding, const Failure &failure) {
    const QuarantineEntry &entry = *failure.cover.entry;
    const bool is_broken = failure.nature() == Nature::failing;
    finding.kind = is_broken ? "broken" : "quarantined";
    finding.severity = failure.nature() == Nature::flaky ? TG_SEVERITY_NOTE : TG_SEVERITY_WARNING;
    finding.message = fmt::format("{}{}; the quarantine excuses it",
                                  is_broken ? "BROKEN, with no pass: " : "", finding.message);
    for (const auto &[label, value] : {std::pair{"owner", &entry.owner}, {"ticket", &entry.ticket}})
        if (!value->empty())
            finding.message += fmt::format(", {} {}", label, *value);
    if (is_broken)
        finding.advice = "fix the test, then: truegreen quarantine remove " +
                         quarantine_words(failure, failure.cover.name);
}

} // namespace

Finding describe_failure(const Failure &failure, const History &history, const Policy &policy,
                         bool replayed_whole) {
    const std::string &package = failure.test.package;
    Finding finding{.kind = "failed",
                    .subject = package.empty() ? failure.name : package + " " + failure.name,
                    .message = story(failure, history),
                    .detail = policy.options.flag("details") ? std::string(failure.detail) : ""};
    if (failure.cover.excuses) {
        excuse(finding, failure);
        return finding;
    }
    if (failure.cover.entry != nullptr)
        finding.message += "; its quarantine expired on " + format_date(failure.cover.entry->expires_unix);
    if (failure.nature() == Nature::order_dependent) {
        finding.kind = "order-dependent";
        finding.advice = "look for state that an earlier test leaves behind";
    } else if (failure.nature() == Nature::flaky) {
        finding.kind = "flaky";
        finding.advice = fmt::format("fix it, or: truegreen quarantine add --expires 14d {}",
                                     quarantine_words(failure, failure.name));
        if (policy.accepts_flakes() && replayed_whole)
            finding.severity = TG_SEVERITY_WARNING;
        if (policy.accepts_flakes())
            finding.message += replayed_whole
                                   ? "; a replay passed whole, so --flaky pass accepts it"
                                   : "; --flaky pass needs a replay that passes whole, and none did";
    }
    return finding;
}

} // namespace tg
