// Follows each test that failed through all the executions.
#pragma once

#include <vector>

#include "gate/history.h"
#include "gate/policy.h"

namespace tg {

struct Tally {
    size_t passes = 0;
    size_t fails = 0;
};

enum class Nature { failing, order_dependent, flaky, undecided };

struct Failure {
    TestId test;      // top-level
    std::string name; // the test itself, or the deepest subtest that failed
    std::string_view detail{};
    Cover cover{};
    bool timed_out = false;
    bool code_changed = false;
    Tally original{}, alone{}, replay{}, confirm{};

    size_t passes() const { return original.passes + alone.passes + replay.passes + confirm.passes; }
    size_t fails() const { return original.fails + alone.fails + replay.fails + confirm.fails; }
    Nature nature() const;
};

// The tests that really failed in an execution: not those that another test's crash interrupted.
std::vector<const Test *> failed_tests(const Execution &execution);

// In order of package and name.
std::vector<Failure> find_failures(const History &history, const Policy &policy);

// Whether the execution shows no failure but excused ones, and no problem that they cannot account for.
bool fails_only_excused(const Execution &execution, const Policy &policy);

} // namespace tg
