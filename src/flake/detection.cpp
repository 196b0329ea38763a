// Detection looks twice, so that memory follows the flakes and not the journal: the first look keeps one
// word for each row, and the second gathers only the rows whose word shows a conflict.
#include "flake/detection.h"

#include <algorithm>
#include <thread>
#include <tuple>

#include "base/parallel.h"
#include "flake/row_decoder.h"

namespace tg {
namespace {

// Part of a row's key, and its verdict. Two keys that share a mark only cost a needless second look.
struct Mark {
    uint64_t key : 62 = 0;
    bool passed : 1 = false;
    bool failed : 1 = false;

    Digest digest() const { return {0, key}; }
};
using Marks = std::deque<Mark>;

Mark mark_of(const Row &row) {
    if (row.outcome == TG_OUTCOME_SKIP)
        return {};
    return {row.key().low >> 2, row.passed(), !row.passed()};
}

// Clears the marks of keys with no conflict, and says whether any are left.
bool keep_conflicts(std::span<Marks> parts) {
    DigestMap<Verdicts> failing;
    for (const Marks &marks : parts)
        for (const Mark mark : marks)
            if (mark.failed)
                failing[mark.digest()].failed = true;
    bool any = false;
    for (Marks &marks : parts) {
        for (Mark &mark : marks) {
            if (Verdicts *verdicts = mark.passed ? failing.find(mark.digest()) : nullptr)
                any = verdicts->passed = true;
            else
                mark.passed = false;
        }
    }
    for (Marks &marks : parts)
        for (Mark &mark : marks)
            mark.failed = mark.failed && failing[mark.digest()].passed;
    return any;
}

std::string_view view_of(tg_str text) {
    return {text.data, text.size};
}

void sort_sources(std::vector<tg_str> &sources) {
    std::ranges::sort(sources, {}, view_of);
    sources.erase(std::ranges::unique(sources, {}, view_of).begin(), sources.end());
}

class Gatherer {
public:
    void add(const Row &row) {
        const Digest key = row.key();
        const size_t number = keys_.insert(key);
        if (number == part_->evidence.size())
            start(row);
        Evidence &evidence = part_->evidence[number];
        (row.passed() ? evidence.passes : evidence.fails) += row.times;
        evidence.first_unix = std::min(evidence.first_unix, row.first_unix);
        evidence.last_unix = std::max(evidence.last_unix, row.last_unix);
        if (!row.passed() && supersedes(row, evidence.detail, detail_times_[number])) {
            evidence.detail = part_->text.keep(row.detail, evidence.detail);
            detail_times_[number] = row.last_unix;
        }
        add_source(evidence.sources, row.source);
        // An observation with no tree may be from any of them.
        if (row.tree.empty()) {
            evidence.suspected = false;
        } else if (evidence.suspected) {
            Verdicts &in_tree = trees_[digest_of({bytes_of(key), row.tree})];
            in_tree.note(row);
            evidence.suspected = !in_tree.conflict();
        }
    }

    std::unique_ptr<Flakes::Part> finish() {
        for (Evidence &evidence : part_->evidence)
            sort_sources(evidence.sources);
        return std::move(part_);
    }

private:
    void start(const Row &row) {
        const Evidence none;
        const Evidence &previous = part_->evidence.empty() ? none : part_->evidence.back();
        TextStore &text = part_->text;
        part_->evidence.push_back({text.keep(row.package, previous.package),
                                   text.keep(row.test, previous.test),
                                   text.keep(row.fingerprint, previous.fingerprint),
                                   {}});
        detail_times_.push_back(0);
    }

    // There are rarely more than a few. Beyond those, repeats are left for finish(), which stays linear.
    void add_source(std::vector<tg_str> &sources, std::string_view source) {
        const auto few = std::span(sources).first(std::min<size_t>(sources.size(), 8));
        if (source.empty() || std::ranges::find(few, source, view_of) != few.end())
            return;
        last_source_ = part_->text.keep(source, last_source_);
        sources.push_back({last_source_.data(), last_source_.size()});
    }

    std::unique_ptr<Flakes::Part> part_ = std::make_unique<Flakes::Part>();
    DigestIndex keys_;
    std::vector<int64_t> detail_times_;
    DigestMap<Verdicts> trees_;
    std::string_view last_source_;
};

void group_by_test(Flakes &flakes) {
    for (const auto &part : flakes.parts)
        for (const Evidence &evidence : part->evidence)
            if (evidence.passes > 0 && evidence.fails > 0)
                flakes.order.push_back(&evidence);
    std::ranges::sort(flakes.order, {}, [](const Evidence *one) {
        return std::tie(one->package, one->test, one->fingerprint);
    });
    for (const Evidence *const &evidence : flakes.order) {
        if (flakes.tests.empty() || flakes.tests.back().test != evidence->test ||
            flakes.tests.back().package != evidence->package)
            flakes.tests.push_back({evidence->package, evidence->test, {&evidence, 0}});
        Flake &flake = flakes.tests.back();
        flake.evidence = {flake.evidence.data(), flake.evidence.size() + 1};
        flake.passes += evidence->passes;
        flake.fails += evidence->fails;
        flake.last_unix = std::max(flake.last_unix, evidence->last_unix);
        flake.suspected &= evidence->suspected;
    }
}

size_t threads_for(const Extent &rows) {
    constexpr uint64_t worth_a_thread = uint64_t{2} << 20;
    if (rows.size() < 2 * worth_a_thread)
        return 1;
    return std::min<uint64_t>(rows.size() / worth_a_thread,
                              std::clamp(std::thread::hardware_concurrency(), 1U, 4U));
}

uint64_t mark_lines(const Extent &rows, Marks &marks, Cancel *cancel) {
    LineReader lines(rows, cancel);
    RowDecoder decoder;
    Marks local; // apart from the other threads' marks, which would share its cache line
    uint64_t malformed = 0;
    while (const std::optional<std::string_view> line = lines.next()) {
        const Row *row = decoder.decode(*line);
        local.push_back(row != nullptr ? mark_of(*row) : Mark{});
        malformed += row == nullptr && !line->empty() ? 1 : 0;
    }
    marks = std::move(local);
    return malformed;
}

} // namespace

Flakes detect_flakes(const Batch &observations, int64_t now_unix) {
    Marks marks;
    for (size_t i = 0; i < observations.count; ++i)
        marks.push_back(mark_of(row_of(observations.at(i), now_unix)));
    keep_conflicts({&marks, 1});
    Gatherer gatherer;
    for (size_t i = 0; const Mark mark : marks) {
        if (mark.passed || mark.failed)
            gatherer.add(row_of(observations.at(i), now_unix));
        ++i;
    }
    Flakes flakes;
    flakes.parts.push_back(gatherer.finish());
    group_by_test(flakes);
    return flakes;
}

Flakes detect_flakes(const Extent &rows, Cancel *cancel) {
    const size_t threads = threads_for(rows);
    const std::vector<Extent> extents = split_lines(rows, threads);
    std::vector<Marks> marks(threads);
    std::atomic<uint64_t> malformed = 0;
    parallel_for(threads, 1, [&](size_t i) { malformed += mark_lines(extents[i], marks[i], cancel); });
    Flakes flakes;
    flakes.malformed = malformed;
    if (!keep_conflicts(marks))
        return flakes;

    // This time each thread takes a share of the keys, so that there is nothing to merge afterwards.
    flakes.parts.resize(threads);
    parallel_for(threads, 1, [&](size_t share) {
        Gatherer gatherer;
        RowDecoder decoder;
        LineReader lines(rows, cancel);
        for (const Marks &part : marks) {
            for (const Mark mark : part) {
                const std::string_view line = lines.next().value_or("");
                if ((mark.passed || mark.failed) && (mark.key >> 32) % threads == share)
                    if (const Row *row = decoder.decode(line))
                        gatherer.add(*row);
            }
        }
        flakes.parts[share] = gatherer.finish();
    });
    group_by_test(flakes);
    return flakes;
}

} // namespace tg
