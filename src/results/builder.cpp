#include "results/builder.h"

#include <algorithm>
#include <memory>
#include <sys/mman.h>

#include "results/detail.h"

namespace tg {
namespace {

// Page faults are much of the cost of reading a large report, so this moves seldom and asks for huge pages.
void grow_tests(std::vector<Test> &tests) {
    constexpr size_t huge_page = size_t{2} << 20;
    std::vector<Test> larger;
    larger.reserve(std::clamp<size_t>(16 * tests.size(), 16, 2 * tests.size() + (size_t{1} << 20)));
    void *start = larger.data();
    size_t size = larger.capacity() * sizeof(Test);
    if (std::align(huge_page, huge_page, start, size) != nullptr)
        madvise(start, size - size % huge_page, MADV_HUGEPAGE);
    std::ranges::move(tests, std::back_inserter(larger));
    tests = std::move(larger);
}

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

void ReportBuilder::Names::grow() {
    const std::vector<Slot> old =
        std::exchange(slots, std::vector<Slot>(std::max<size_t>(4, 4 * slots.size())));
    const size_t mask = slots.size() - 1;
    for (const Slot &slot : old) {
        if (slot.position == 0)
            continue;
        size_t at = slot.hash & mask;
        while (slots[at].position != 0)
            at = (at + 1) & mask;
        slots[at] = slot;
    }
}

ReportBuilder::Slot &ReportBuilder::find_slot(const Test &test) {
    if (recent_ == nullptr || recent_->first != test.package)
        recent_ = &*names_.try_emplace(test.package).first;
    Names &names = recent_->second;
    if (2 * names.count >= names.slots.size())
        names.grow();
    const auto hash = static_cast<uint32_t>(TextHash()(test.name));
    const size_t mask = names.slots.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        Slot &slot = names.slots[at];
        if (slot.position == 0) {
            slot.hash = hash;
            ++names.count;
            return slot;
        }
        if (slot.hash == hash && report.tests[slot.position - 1].name == test.name)
            return slot;
    }
}

void ReportBuilder::add_test(Test test, Repeat repeat) {
    Slot &slot = find_slot(test);
    if (slot.position == 0) {
        if (report.tests.size() == report.tests.capacity())
            grow_tests(report.tests);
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
