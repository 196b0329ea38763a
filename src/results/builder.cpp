#include "results/builder.h"

#include <algorithm>

#include "results/detail.h"

namespace tg {
namespace {

int badness(const Attempt &attempt) {
    if (is_failure(attempt.outcome))
        return attempt.interrupted ? 2 : 3;
    return attempt.outcome == TG_OUTCOME_PASS ? 1 : 0;
}

void keep_worst(std::vector<Attempt> &kept, std::vector<Attempt> others) {
    std::ranges::move(others, std::back_inserter(kept));
    Attempt &worst = kept.front();
    for (size_t i = 1; i < kept.size(); ++i) {
        Attempt &other = kept[i];
        if (badness(other) > badness(worst))
            std::swap(worst, other);
        if (is_failure(other.outcome)) {
            // The subtests of one failure cannot account for both.
            worst.subtests.clear();
            worst.detail = join_details(worst.detail, other.detail);
        }
    }
    kept.resize(1);
}

} // namespace

void ReportBuilder::recognise(Dialect dialect) {
    report.dialect = !report.recognised || report.dialect == dialect ? dialect : Dialect::other;
    report.recognised = true;
    ++recognitions;
}

void ReportBuilder::grow() {
    const std::vector<Slot> old =
        std::exchange(slots_, std::vector<Slot>(std::max<size_t>(64, 4 * slots_.size())));
    const size_t mask = slots_.size() - 1;
    for (const Slot &slot : old) {
        if (slot.position == 0)
            continue;
        size_t at = slot.hash & mask;
        while (slots_[at].position != 0)
            at = (at + 1) & mask;
        slots_[at] = slot;
    }
}

ReportBuilder::Slot &ReportBuilder::find_slot(const Test &test) {
    if (2 * report.tests.size() >= slots_.size())
        grow();
    const auto hash = static_cast<uint32_t>(31 * TextHash()(test.package) + TextHash()(test.name));
    const size_t mask = slots_.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        Slot &slot = slots_[at];
        if (slot.position == 0) {
            slot.hash = hash;
            return slot;
        }
        if (slot.hash != hash)
            continue;
        const Test &known = report.tests[slot.position - 1];
        if (known.name == test.name && known.package == test.package)
            return slot;
    }
}

void ReportBuilder::add_test(Test test, Repeat repeat) {
    Slot &slot = find_slot(test);
    if (slot.position == 0) {
        retryable_.push_back(repeat == Repeat::retry);
        report.tests.push_back(std::move(test));
        slot.position = static_cast<uint32_t>(report.tests.size());
        return;
    }
    Test &known = report.tests[slot.position - 1];
    if (repeat == Repeat::retry && retryable_[slot.position - 1] && !known.ambiguous && !test.ambiguous) {
        std::ranges::move(test.attempts, std::back_inserter(known.attempts));
        return;
    }
    keep_worst(known.attempts, std::move(test.attempts));
    known.ambiguous = known.ambiguous || repeat != Repeat::same_test;
}

void ReportBuilder::add_attempt(std::string_view package, std::string_view name, Attempt attempt,
                                Repeat repeat) {
    Test test{std::string(package), std::string(name)};
    test.attempts.push_back(std::move(attempt));
    add_test(std::move(test), repeat);
}

void ReportBuilder::add_problem(Problem::Kind kind, std::string_view package, std::string_view message,
                                std::string detail) {
    if (problems_.emplace(kind, package, message).second)
        report.problems.push_back({kind, std::string(package), std::string(message), std::move(detail)});
}

void ReportBuilder::add_package(Package package) {
    const auto [entry, is_new] = packages_.try_emplace(package.name, report.packages.size());
    if (is_new)
        report.packages.push_back(std::move(package));
    else if (!package.cached)
        report.packages[entry->second].cached = false;
}

} // namespace tg
