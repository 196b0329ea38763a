#include "flake/compaction.h"

#include <algorithm>
#include <tuple>

#include "base/clock.h"

namespace tg {
namespace {

constexpr int64_t old_after_seconds = int64_t{30} * 86400;
constexpr size_t recent_fingerprints = 20; // of each package
constexpr size_t recent_trees = 8;         // of each fingerprint
// Stands for the trees that a pass no longer names. No failure has it, so it proves no conflict.
constexpr std::string_view earlier_trees = "earlier";

// A fingerprint among those of its package, or a tree among those of its fingerprint.
struct Sighting {
    uint64_t group = 0;
    int64_t last_unix = INT64_MIN;
    bool stays = false;
};

void note(Sighting &sighting, const Digest &group, const Row &row) {
    sighting.group = group.low;
    sighting.last_unix = std::max(sighting.last_unix, row.last_unix);
}

void keep_most_recent(std::vector<Sighting> &sightings, size_t count) {
    std::vector<std::tuple<uint64_t, int64_t, size_t>> order;
    order.reserve(sightings.size());
    for (const Sighting &sighting : sightings)
        order.emplace_back(sighting.group, sighting.last_unix, order.size());
    std::ranges::sort(order);
    for (size_t i = 0; i < order.size(); ++i)
        if (i + count >= order.size() || std::get<0>(order[i + count]) != std::get<0>(order[i]))
            sightings[std::get<2>(order[i])].stays = true;
}

// Decides, from one look at every row, what a compaction may forget.
class Retention {
public:
    Retention(const Extent &rows, int64_t now_unix, Cancel *cancel) : cutoff_(now_unix - old_after_seconds) {
        malformed_ = scan_rows(rows, cancel, [&](const Row &row) { observe(row); });
        keep_most_recent(fingerprints_.values(), recent_fingerprints);
        keep_most_recent(trees_.values(), recent_trees);
    }

    // Rows of different keys never merge, so mostly distinct keys leave little to gain.
    bool promises_savings() const {
        return malformed_ > 0 || verdicts_.values().size() < rows_ / 4 * 3 ||
               std::ranges::any_of(fingerprints_.values(), [&](const Sighting &one) { return is_old(one); });
    }

    bool has_aged_out(const Row &row) const {
        const Sighting *fingerprint = row.last_unix < cutoff_ ? fingerprints_.find(place_of(row)) : nullptr;
        return fingerprint != nullptr && is_old(*fingerprint);
    }

    // Every edit anywhere makes a new tree, so a steady test would otherwise keep a row for each.
    bool can_forget_tree(const Row &row) const {
        const Sighting *tree = row.tree.empty() ? nullptr : trees_.find(tree_of(row));
        if (tree == nullptr || tree->stays)
            return false;
        const Verdicts *verdicts = verdicts_.find(row.key());
        return verdicts != nullptr && !verdicts->failed;
    }

private:
    static Digest place_of(const Row &row) { return digest_of({row.package, row.fingerprint}); }
    static Digest tree_of(const Row &row) { return digest_of({row.package, row.fingerprint, row.tree}); }

    bool is_old(const Sighting &fingerprint) const {
        return !fingerprint.stays && fingerprint.last_unix < cutoff_;
    }

    void observe(const Row &row) {
        ++rows_;
        const Digest place = place_of(row);
        Sighting &fingerprint = fingerprints_[place];
        note(fingerprint, hash_bytes(row.package), row);
        if (!row.tree.empty() && row.tree != earlier_trees)
            note(trees_[tree_of(row)], place, row);
        Verdicts &verdicts = verdicts_[row.key()];
        verdicts.note(row);
        fingerprint.stays |= verdicts.conflict();
    }

    int64_t cutoff_;
    uint64_t rows_ = 0;
    uint64_t malformed_ = 0;
    DigestMap<Verdicts> verdicts_;
    DigestMap<Sighting> fingerprints_;
    DigestMap<Sighting> trees_;
};

// Merges rows that no reader tells apart.
class Tally {
public:
    void add(const Row &row) {
        // Rows with and without detail stay apart, so that a merged row's last time is its detail's.
        size_t &position =
            positions_[digest_of({row.package, row.test, row.fingerprint, verdict_word(row.outcome),
                                  row.source, row.tree, row.origin, row.detail.empty() ? "" : "+"})];
        if (position == 0 || !merge(store_.rows[position - 1], row)) {
            store_.add(row);
            position = store_.rows.size();
        }
    }

    const std::deque<Row> &rows() const { return store_.rows; }

private:
    bool merge(Row &sum, const Row &row) {
        if (sum.times + row.times > most_times || sum.duration_us + row.duration_us > most_duration_us)
            return false;
        if (supersedes(row, sum.detail, sum.last_unix))
            sum.detail = store_.text.keep(row.detail, sum.detail);
        sum.times += row.times;
        sum.duration_us += row.duration_us;
        sum.first_unix = std::min(sum.first_unix, row.first_unix);
        sum.last_unix = std::max(sum.last_unix, row.last_unix);
        return true;
    }

    DigestMap<size_t> positions_; // counted from 1
    RowStore store_;
};

JournalTotals rewrite(JournalWriter &writer, const Retention &retention, Cancel *cancel) {
    const Extent rows = writer.committed().rows();
    Tally tally;
    JournalTotals totals;
    totals.malformed = scan_rows(rows, cancel, [&](Row row) {
        if (retention.has_aged_out(row)) {
            totals.aged_out += row.times;
            return;
        }
        if (retention.can_forget_tree(row))
            row.tree = earlier_trees;
        totals.observations += row.times;
        tally.add(row);
    });
    writer.replace([&](RowWriter &out) {
        for (const Row &row : tally.rows()) {
            checkpoint(cancel);
            out.add(row);
        }
    });
    return totals;
}

} // namespace

JournalTotals compact_journal(JournalWriter &writer, int64_t now_unix, Cancel *cancel) {
    return rewrite(writer, Retention(writer.committed().rows(), now_unix, cancel), cancel);
}

void commit_and_tidy(JournalWriter &writer, std::span<const Digest> receipts, Cancel *cancel) {
    if (!writer.commit(receipts))
        return;
    try {
        const Retention retention(writer.committed().rows(), unix_now(), cancel);
        if (retention.promises_savings())
            rewrite(writer, retention, cancel);
        else
            writer.compact_after_growing(4);
    } catch (const std::exception &) {
        // The journal is whole, only larger than it need be.
    }
}

} // namespace tg
