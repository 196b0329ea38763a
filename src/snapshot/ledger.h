// Who changed what, and whether it was undone in time. No I/O.
#pragma once

#include "snapshot/spans.h"
#include "snapshot/state.h"

namespace tg::snapshot {

// The circumstances of a change.
struct Suspects {
    SpanIds spans{};
    // Other guards that the board showed by this reading had their first snapshot before the change.
    uint64_t since_reading = 0;
    bool is_untimed = false; // only the closing check saw it
};

// A change that is yet to be undone.
struct Debt {
    std::optional<Item> before;
    Suspects suspects;
    // Those who must have undone it by the time they have all ended: whoever declared it, else every suspect.
    SpanIds owners;
    bool is_local = false;
    bool is_judged = false;
    const Span *declaration = nullptr;
};

class Ledger {
public:
    using Key = std::pair<std::string, std::string>; // domain and name
    using Entry = std::pair<const Key *, Debt *>;

    explicit Ledger(const Spans &spans) : spans_(spans) {}

    void record(const Change &change, const Suspects &suspects);

    // The unjudged debts that would be due if this span ended. They last until the next record().
    std::vector<Entry> due_at_end_of(SpanId span);
    std::vector<Entry> unjudged();

    // The earliest debt of an item, or null.
    const Debt *first_debt(const Key &key) const;

    // "by test NAME", and the like.
    std::string blame(const Debt &debt) const;

private:
    const Span *declarer(SpanId span, const Change &change) const;

    // Debts that someone other than their owners undid, and may yet bring back.
    struct Lifted {
        std::optional<Item> state;
        SpanIds by;
        std::vector<Debt> debts;
    };

    const Spans &spans_;
    std::map<Key, Lifted> lifted_;
    std::map<Key, std::vector<Debt>> debts_; // oldest first
    std::map<SpanId, std::set<Key>> owed_;
};

} // namespace tg::snapshot
