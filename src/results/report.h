// The one model that every report format is read into.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <truegreen/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "results/cargo_targets.h"
#include "results/identity.h"

namespace tg {

inline bool is_failure(tg_outcome outcome) {
    return outcome == TG_OUTCOME_FAIL || outcome == TG_OUTCOME_TIMEOUT;
}

// A Go subtest at any depth, a cmocka case in an executable, or a TAP subtest.
struct Subtest {
    std::string name; // in full: "TestTable/case/inner"
    tg_outcome outcome = TG_OUTCOME_UNKNOWN;
    double seconds = 0;
    std::string detail;
};

struct Attempt {
    tg_outcome outcome = TG_OUTCOME_UNKNOWN;
    bool cached = false; // replayed from Go's cache
    // It has no result of its own, and is not known to be the cause: another test's crash may have ended
    // it. It counts as failed, but it is no evidence.
    bool interrupted = false;
    double seconds = 0;
    std::string detail{}; // kept for failures only
    std::vector<Subtest> subtests{};
    bool bystander = false; // interrupted, and known not to be the cause
};

struct Test {
    std::string package;
    std::string name;
    std::vector<Attempt> attempts{}; // in order; never empty
    // Several tests share this name. The one attempt is their worst, and is no evidence of a flake.
    bool ambiguous = false;

    tg_outcome outcome() const { return attempts.back().outcome; }
};

// A failure outside any test, or a sign that the run is incomplete.
struct Problem {
    enum class Kind {
        build_failed,
        outside_test, // a package, suite or collection step failed, and no failed test accounts for it
        incomplete,   // the report is cut off, or tests are missing for no known reason
        // A failed test ended its process or its parent early, so that others may not have run; or there
        // are signs of a second failure beside it. A complete run without that test settles it.
        cut_short,
    };
    Kind kind = Kind::incomplete;
    std::string package;
    std::string message; // our own words, never the runner's output
    std::string detail{};
};

// A package whose end the report shows, with or without tests.
struct Package {
    std::string name;
    bool cached = false;
    std::string shuffle_seed{};
};

// What a runner said about itself, beyond its results.
struct Conditions {
    std::map<std::string, std::string> variant;
    Strings python_path;
    Strings outputs;
    std::vector<TestId> selected; // whether or not they got to run
};

enum class Dialect { go, pytest, rust, meson, ctest, other };

struct Report {
    std::vector<Test> tests; // each (package, name) once, in order of first appearance
    std::vector<Problem> problems;
    std::vector<Package> packages; // for Go and libtest
    // The test binaries that Cargo said it built, and any others that it ran.
    std::vector<CargoTarget> cargo_targets;
    std::optional<Conditions> conditions;
    Dialect dialect = Dialect::other;
    bool recognised = false;     // whether any input was in a known format
    bool hides_failures = false; // the format can show a failure as a pass, as Meson's JUnit does
    bool has_timestamps = false; // so that two runs never write the same bytes
    Digest content;              // of the bytes read
    int64_t modified_ns = 0;     // of the newest file read; 0 for memory and pipes
    Strings files;               // absolute paths of the files read
};

struct Counts {
    size_t passed = 0;
    size_t failed = 0;
    size_t skipped = 0;
    size_t flaky = 0;
};

// Whether one attempt passed and another failed by itself.
bool is_flaky(const Test &test);

// By last attempt. A flaky test is counted again as flaky.
Counts count_tests(const Report &report);

// "pass", "fail", "timeout" or "skip".
std::string_view outcome_word(tg_outcome outcome);

// "build_failed", "outside_test", "incomplete" or "cut_short".
std::string_view problem_word(Problem::Kind kind);

} // namespace tg
