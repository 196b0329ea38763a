// One line of a journal or of an export, in memory. docs/formats.md describes the line.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "flake/digest_index.h"
#include "flake/observation.h"
#include "flake/text_store.h"

namespace tg {

// Bounds that keep sums over rows far from overflowing.
constexpr int64_t most_times = 1'000'000'000;
constexpr int64_t most_duration_us = 1'000'000'000'000'000;

// One observation, or several that differ only in time, duration and detail. It borrows its text.
struct Row {
    std::string_view package;
    std::string_view test;
    std::string_view fingerprint;
    std::string_view source;
    std::string_view detail; // of the last
    std::string_view tree;
    std::string_view origin; // the journal that first held it; empty for this one
    tg_outcome outcome = TG_OUTCOME_UNKNOWN;
    int64_t times = 1;
    int64_t first_unix = 0;
    int64_t last_unix = 0;
    int64_t duration_us = 0; // of all of them together

    bool passed() const { return outcome == TG_OUTCOME_PASS; }
    // What a pass and a failure must share to conflict.
    Digest key() const { return digest_of({package, test, fingerprint}); }
    // One of the observations that it stands for, from 0 to times - 1.
    Row nth(int64_t index) const;
};

struct Verdicts {
    bool passed = false;
    bool failed = false;

    void note(const Row &row) { (row.passed() ? passed : failed) = true; }
    bool conflict() const { return passed && failed; }
};

// A caller's batch, read one at a time so that it is never copied whole.
struct Batch {
    size_t count = 0;
    std::function<Observation(size_t)> at;
};

// Checks a caller's observation, and fills in its source and time if it has none.
Row row_of(const Observation &observation, int64_t now_unix);
Observation observation_of(const Row &single);

std::string_view verdict_word(tg_outcome outcome);

// Of two failures' details the later is kept. The text settles a tie, so that order never matters.
inline bool supersedes(const Row &row, std::string_view detail, int64_t detail_unix) {
    return !row.detail.empty() &&
           (detail.empty() || std::pair(row.last_unix, row.detail) > std::pair(detail_unix, detail));
}

// Rows with their text.
struct RowStore {
    std::deque<Row> rows;
    TextStore text;

    void add(Row row);
};

} // namespace tg
