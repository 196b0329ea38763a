// What JUnit's elements say, before a dialect gives them meaning.
#pragma once

#include "results/builder.h"
#include "results/detail.h"

namespace tg {

enum class JunitDialect { plain, pytest, gotestsum, nextest, meson, ctest, truegreen };

// A <failure>, an <error>, or one of the elements for a retried attempt.
struct JunitFailure {
    std::string type;
    std::string message;
    double seconds = 0;
    std::string text{};
};

struct JunitProperty {
    std::string name;
    std::string value;
    std::string text{};
};

struct JunitCase {
    std::string classname;
    std::string name;
    std::string status;
    double seconds = 0;
    bool timed = false;
    bool negative_time = false;
    bool skipped = false;
    bool expected_to_fail = false;
    std::string skip_message{};
    std::vector<JunitFailure> failures{};
    std::vector<JunitFailure> earlier{}; // attempts that failed before the last
    std::vector<JunitFailure> later{};   // reruns that failed after the first
    std::vector<JunitProperty> properties{};
    std::string output{};
    std::string errors{};
};

// A <testsuite> or <testsuites>.
struct JunitSuite {
    std::string name;
    JunitDialect dialect = JunitDialect::plain;
    double seconds = 0;
    size_t claimed_tests = 0;
    size_t claimed_failures = 0;
    bool has_cases = false;
    bool has_failures = false;
    bool from_googletest = false;
    std::vector<JunitCase> held{}; // cases that mean nothing until the suite ends
    std::string output{};
    std::string errors{};
};

// Adds a case to the report, or holds it in its suite. `package` serves where nothing names one.
void add_junit_case(JunitCase &&item, JunitSuite &suite, std::string_view package, ReportBuilder &builder);
// Adds the cases that a suite held.
void finish_junit_suite(JunitSuite &suite, ReportBuilder &builder);

// The last attempt, as most dialects mean it.
Attempt plain_attempt(const JunitCase &item);
void fold_gotestsum_suite(JunitSuite &suite, ReportBuilder &builder);

} // namespace tg
