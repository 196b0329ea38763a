// Where every reader puts what it finds.
#pragma once

#include <set>
#include <tuple>

#include "results/report.h"
#include "results/scan.h"

namespace tg {

// How much of a parent's name is repeated in each of its subtests'.
constexpr size_t longest_parent_name = 1024;

// What it means when a test's name has been seen before.
enum class Repeat : uint8_t {
    namesake,  // another test: the worst outcome stands, and the test is ambiguous
    retry,     // another attempt, if the earlier one may be retried too
    same_test, // more about the same attempt, such as a failed teardown
};

class ReportBuilder {
public:
    // Notes that input was in a known format.
    void recognise(Dialect dialect);
    void add_test(Test test, Repeat repeat = Repeat::namesake);
    void add_attempt(std::string_view package, std::string_view name, Attempt attempt,
                     Repeat repeat = Repeat::namesake);
    // The same problem is kept once.
    void add_problem(Problem::Kind kind, std::string_view package, std::string_view message,
                     std::string detail = {});
    void add_package(Package package);

    // Readers set its plain fields directly.
    Report report;
    // How often recognise() was called, so that a caller can tell whether one of several inputs was known.
    size_t recognitions = 0;

private:
    struct Slot {
        uint32_t hash = 0;
        uint32_t position = 0; // in report.tests, from 1
    };

    // Open addressing, because a node for each of a million tests costs more than parsing them.
    struct Names {
        std::vector<Slot> slots;
        size_t count = 0;

        void grow();
    };

    Slot &find_slot(const Test &test);

    // By package, so that the table in use stays in the processor's cache.
    TextMap<Names> names_;
    TextMap<Names>::value_type *recent_ = nullptr;
    std::vector<bool> retryable_;
    std::set<std::tuple<Problem::Kind, std::string, std::string>> problems_;
    TextMap<size_t> packages_;
};

} // namespace tg
