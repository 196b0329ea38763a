#include "kube/apply_record.h"

#include <fmt/core.h>

namespace tg::kube {
namespace {

using State = ApplyRecord::State;

Finding &report(ApplyRecord &record, std::string kind, tg_severity severity, std::string message) {
    return record.findings.emplace_back(
        Finding{std::move(kind), severity, record.subject(), std::move(message)});
}

Finding &violate(ApplyRecord &record, std::string kind, std::string message) {
    record.state = State::violated;
    return report(record, std::move(kind), TG_SEVERITY_ERROR, std::move(message));
}

std::string cause_sentence(const std::string &cause) {
    return cause.empty() ? "" : fmt::format(" Likely cause: {}.", cause);
}

void report_volatile(ApplyRecord &record, const ApplyRound &round, const Changes &changes,
                     std::string_view verb) {
    Finding &finding = violate(record, "volatile-field",
                               fmt::format("Apply {} {} {}.{}", round.number, verb, list_paths(changes),
                                           cause_sentence(likely_cause(record.name, changes))));
    finding.diff = show_changes(record.name, changes, round.secrets);
    finding.advice = "Make the value depend only on the inputs, or generate it once and reuse it.";
}

void report_rewrites(ApplyRecord &record, const ApplyRound &round, const Changes &changes) {
    const Changes empties = normalised_fields(record.payload, record.stored);
    std::string cause = "a value that the server normalises";
    if (!changes.empty())
        cause = fmt::format("admission rewrites {}", list_paths(changes));
    else if (!empties.empty())
        cause = fmt::format("{} that the server normalises, at {}", describe_empties(empties),
                            list_paths(empties));
    Finding &finding = violate(record, "needless-write",
                               "Applying it again moves resourceVersion each time, although the payload asks "
                               "for nothing new." +
                                   cause_sentence(cause));
    finding.diff = show_changes(record.name, changes.empty() ? empties : changes, round.secrets);
    if (changes.empty() && !empties.empty())
        finding.advice = "Leave the empty field out of the payload.";
}

void record_restoration(ApplyRecord &record, const ApplyRound &round, const Effect &effect) {
    bool again = false;
    for (const std::string &rival : effect.rivals)
        again |= ++record.takings[rival] > 1;
    const std::string rivals = join(effect.rivals, ", ");
    const std::string paths = list_paths(effect.changes);
    if (again) {
        std::erase_if(record.findings, [](const Finding &finding) { return finding.kind == "field-taken"; });
        violate(record, "field-fight",
                fmt::format("A fight with {} over {}: it sets one value, and each apply sets another.",
                            rivals, paths))
            .advice = "Leave the field out of the payload, even as an empty list, or stop the other writer.";
    } else {
        report(
            record, "field-taken", TG_SEVERITY_WARNING,
            fmt::format("Apply {} took {} back from {}, which had changed it.", round.number, paths, rivals));
    }
    record.findings.back().diff = show_changes(record.name, effect.changes, round.secrets);
}

// The server's messages quote the values that it refuses.
std::string refusal_text(const ApplyRecord &record, const ApplyRound &round, const Fields &row) {
    const std::string_view message =
        row.text("error").value_or("the reply has neither an object nor an error");
    if (!record.name.is_secret() && !round.secrets.appear_in(message))
        return std::string(message);
    return std::string(row.text("reason").value_or("the message is hidden, as it may quote a Secret"));
}

} // namespace

void record_first(ApplyRecord &record, const ApplyRound &round, const Value &existing) {
    for (const auto &[rival, fields] : fields_taken(existing, record.stored, round.manager)) {
        ++record.takings[rival];
        record.has_moved = true;
        report(record, "field-taken", TG_SEVERITY_WARNING,
               fmt::format("Apply 1 took {} from the manager {}.", abridge(fields, 10), rival));
    }
}

void record_effect(ApplyRecord &record, const ApplyRound &round, const Effect &effect, bool is_close) {
    record.state = effect.kind == Effect::Kind::none ? State::settled : State::open;
    if (effect.kind == Effect::Kind::changed)
        report_volatile(record, round, effect.changes, "changed");
    if (effect.kind == Effect::Kind::restored)
        record_restoration(record, round, effect);
    if (effect.kind == Effect::Kind::bump) {
        ++record.bumps;
        if (is_close && ++record.certain_bumps > 1)
            report_rewrites(record, round, effect.changes);
    }
}

void record_refusal(ApplyRecord &record, const ApplyRound &round, const Value &payload, const Fields &row) {
    const std::string refusal = refusal_text(record, round, row);
    const Changes edits = compare(record.payload, payload);
    // Typically a volatile value in an immutable field.
    if (row.integer("status") == 422 && record.stored.is_set() && !edits.empty()) {
        report_volatile(record, round, edits, "was refused for changing");
        record.findings.back().message += " The server said: " + refusal;
        return;
    }
    record.state = State::unjudged;
    report(record, "not-applied", TG_SEVERITY_ERROR,
           fmt::format("Apply {} failed: {}", round.number, refusal));
}

void close_record(ApplyRecord &record, int applies) {
    if (record.state == State::open) {
        record.state = State::unjudged;
        report(record, "unobserved", TG_SEVERITY_ERROR,
               fmt::format("Other writers kept changing it, so none of {} applies was seen to be a no-op.",
                           applies));
    } else if (record.state == State::settled && record.bumps > 0) {
        report(record, "one-time-write", TG_SEVERITY_WARNING,
               "A later apply moved resourceVersion without changing the payload's fields, and the next was "
               "a no-op.");
    }
}

} // namespace tg::kube
