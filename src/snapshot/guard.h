// Brackets a run and each of its tests, so that a change is blamed on the test that made it.
#pragma once

#include "snapshot/board.h"
#include "snapshot/compare.h"
#include "snapshot/ledger.h"
#include "snapshot/tracker.h"

namespace tg::snapshot {

class Guard {
public:
    Guard(const Options &options, Cancel *cancel);

    const std::string &marker() const { return tracker_.context().marker; }
    void supply(const std::string &name, Domain domain);

    SpanId begin(Span span);
    // A held span keeps its changes, and is not suspected of new ones.
    void hold(SpanId span);
    void resume(SpanId span, SpanId parent);
    Findings end(SpanId span);
    Findings finish(Cancel *cancel);

private:
    // Which domains to look at.
    enum class Look {
        all,
        settling,  // those whose changes may take a moment to be undone
        collected, // all but those that the caller supplies
        closing    // those that are otherwise taken from events or a cache
    };

    void require_unfinished() const;
    void require_open(SpanId span) const;
    SpanIds own_suspects() const;
    void observe(Look look);
    void record(const Change &change, Suspects suspects);
    void await(const std::function<bool()> &is_pending, Look look, Duration limit);
    void settle(const std::function<std::vector<Ledger::Entry>()> &debts);
    bool is_anothers(const Ledger::Entry &entry, bool must_have_seen_it) const;
    void judge(const Ledger::Entry &entry, Findings &findings);

    Workspace workspace_;
    Scope scope_;
    Spans spans_;
    Board board_;
    Ledger ledger_{spans_};
    Tracker tracker_;

    SpanIds open_;
    SpanIds running_;
    // By domain: who has run since it was last seen.
    std::map<std::string, Suspects> unseen_;
    std::map<std::string, Domain> failures_;
    SpanIds unjudged_spans_;
    std::vector<Finding> reported_;
    bool is_finished_ = false;
};

} // namespace tg::snapshot
