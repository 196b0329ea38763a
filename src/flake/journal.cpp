#include "flake/journal.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "flake/compaction.h"
#include "flake/journal_file.h"

namespace tg {

Observation LoadedJournal::at(size_t index) const {
    const auto end = std::ranges::upper_bound(ends, index);
    const Row &row = store.rows[end - ends.begin()];
    return observation_of(row.nth(row.times - static_cast<int64_t>(*end - index)));
}

Journal::Journal(Path directory) : directory_(std::move(directory)) {}

bool Journal::record(std::span<const Observation> observations, std::span<const Digest> receipts) {
    return record(Batch{observations.size(), [&](size_t index) { return observations[index]; }}, receipts);
}

bool Journal::record(const Batch &observations, std::span<const Digest> receipts) {
    if (observations.count == 0 && receipts.empty())
        return true;
    JournalWriter writer(directory_);
    if (writer.has_receipt(receipts))
        return false;
    const int64_t now_unix = unix_now();
    for (size_t i = 0; i < observations.count; ++i)
        if (const Row row = row_of(observations.at(i), now_unix); row.outcome != TG_OUTCOME_SKIP)
            writer.add(row);
    commit_and_tidy(writer, receipts, nullptr);
    return true;
}

std::vector<bool> Journal::has_passed(std::span<const Observation> wanted, Cancel *cancel) const {
    if (wanted.empty())
        return {};
    DigestIndex keys;
    std::vector<size_t> numbers;
    for (const Observation &one : wanted)
        numbers.push_back(keys.insert(
            digest_of({valid_utf8(one.package), valid_utf8(one.test), valid_utf8(one.fingerprint)})));
    std::vector<bool> key_passed(keys.size());
    const JournalView view(directory_);
    scan_rows(view.rows(), cancel, [&](const Row &row) {
        if (const std::optional<size_t> number = keys.find(row.key()); number && row.passed())
            key_passed[*number] = true;
    });
    std::vector<bool> passed(wanted.size());
    for (size_t i = 0; i < passed.size(); ++i)
        passed[i] = key_passed[numbers[i]];
    return passed;
}

LoadedJournal Journal::load(Cancel *cancel) const {
    LoadedJournal loaded;
    const JournalView view(directory_);
    loaded.malformed = scan_rows(view.rows(), cancel, [&](const Row &row) {
        loaded.store.add(row);
        loaded.ends.push_back(loaded.size() + row.times);
    });
    return loaded;
}

Flakes Journal::detect(Cancel *cancel) const {
    const JournalView view(directory_);
    return detect_flakes(view.rows(), cancel);
}

JournalTotals Journal::compact(int64_t now_unix, Cancel *cancel) {
    if (JournalView(directory_).rows().size() == 0)
        return {};
    JournalWriter writer(directory_);
    return compact_journal(writer, now_unix, cancel);
}

} // namespace tg
