#include "snapshot/ledger.h"

#include <algorithm>

#include "base/error.h"

namespace tg::snapshot {

// A subtest or fixture shares the declarations of the span around it.
const Span *Ledger::declarer(SpanId span, const Change &change) const {
    for (; span != 0; span = spans_[span].parent)
        if (Patterns(spans_[span].modifies, change.domain).covers(change.item().subject()))
            return &spans_[span];
    return nullptr;
}

void Ledger::record(const Change &change, const Suspects &suspects) {
    const Key key{change.domain, change.item().name};
    std::vector<Debt> &debts = debts_[key];
    // Whoever puts an item back owes nothing: a fixture's tear-down often cleans up after its test.
    const auto undone =
        std::ranges::find_if(debts, [&](const Debt &debt) { return same_state(debt.before, change.after); });
    if (undone != debts.end() || !change.counts()) {
        if (undone != debts.end() && !suspects.spans.empty() &&
            std::ranges::none_of(suspects.spans, [&](SpanId span) { return undone->owners.contains(span); }))
            lifted_[key] = {change.before, suspects.spans, {undone, debts.end()}};
        debts.erase(undone, debts.end());
        if (debts.empty())
            debts_.erase(key);
        return;
    }

    if (auto old = lifted_.extract(key);
        old && same_state(old.mapped().state, change.after) &&
        std::ranges::none_of(old.mapped().by, [&](SpanId span) { return spans_[span].has_ended; })) {
        std::ranges::move(old.mapped().debts, std::back_inserter(debts));
        return;
    }

    Debt debt{change.before, suspects, {}, change.item().local};
    if (debt.is_local)
        std::erase_if(debt.suspects.spans, [&](SpanId span) { return spans_[span].is_foreign(); });
    for (const SpanId span : debt.suspects.spans) {
        if (const Span *declaration = declarer(span, change)) {
            debt.owners.insert(span);
            debt.declaration = declaration;
        }
    }
    if (debt.owners.empty())
        debt.owners = debt.suspects.spans;
    for (const SpanId span : debt.owners)
        if (!spans_[span].is_foreign())
            owed_[span].insert(key);

    // One who changes an item again still owes only its first state.
    const auto continued = std::ranges::find_if(debts, [&](const Debt &earlier) {
        return !earlier.is_judged &&
               (earlier.owners == debt.owners ||
                std::ranges::any_of(debt.owners, [&](SpanId span) { return earlier.owners.contains(span); }));
    });
    if (continued == debts.end()) {
        debts.push_back(std::move(debt));
    } else {
        continued->owners.merge(debt.owners);
        continued->suspects.spans.merge(debt.suspects.spans);
    }
}

std::vector<Ledger::Entry> Ledger::due_at_end_of(SpanId span) {
    const auto is_over = [&](SpanId owner) { return owner == span || spans_[owner].has_ended; };
    std::vector<Entry> due;
    const auto owed = owed_.find(span);
    if (owed == owed_.end())
        return due;
    for (const Key &key : owed->second)
        if (const auto found = debts_.find(key); found != debts_.end())
            for (Debt &debt : found->second)
                if (!debt.is_judged && debt.owners.contains(span) &&
                    std::ranges::all_of(debt.owners, is_over))
                    due.emplace_back(&found->first, &debt);
    return due;
}

std::vector<Ledger::Entry> Ledger::unjudged() {
    std::vector<Entry> entries;
    for (auto &[key, debts] : debts_)
        for (Debt &debt : debts)
            if (!debt.is_judged)
                entries.emplace_back(&key, &debt);
    return entries;
}

const Debt *Ledger::first_debt(const Key &key) const {
    const auto found = debts_.find(key);
    return found != debts_.end() ? &found->second.front() : nullptr;
}

std::string Ledger::blame(const Debt &debt) const {
    if (debt.suspects.is_untimed)
        return "at an unknown time: only the closing check saw it, so any test may have done it";
    std::set<std::string> distinct;
    for (const SpanId span : debt.suspects.spans)
        distinct.insert(spans_[span].title);
    const Strings titles(distinct.begin(), distinct.end());
    if (titles.empty())
        return "outside any test";

    std::string text;
    if (titles.size() > 1)
        text = "by one of these, which overlapped: " + join(titles, ", ");
    else if (spans_[*debt.suspects.spans.begin()].is_foreign())
        text = fmt::format("by {} in another process, or outside any test", titles[0]);
    else
        text = "by " + titles[0];
    if (const Span *declaration = debt.declaration)
        text += fmt::format("; {} declared it{}, but did not undo it", declaration->title,
                            declaration->reason.empty() ? "" : fmt::format(" ({})", declaration->reason));
    return text;
}

} // namespace tg::snapshot
