// Our own JUnit. What the usual elements cannot say about a test goes in properties of its case.
#pragma once

#include "results/junit_case.h"

namespace tg {

// The value is "OUTCOME SECONDS", then any of "cached" and "interrupted". The text is the detail.
constexpr std::string_view attempt_property = "truegreen.attempt";
// The value is "OUTCOME SECONDS NAME". It belongs to the attempt before it.
constexpr std::string_view subtest_property = "truegreen.subtest";
constexpr std::string_view ambiguous_property = "truegreen.ambiguous";
// A problem is a case with an <error> whose type is this and the problem's kind.
constexpr std::string_view problem_type_prefix = "truegreen.";

// Says whether the case needed more than the usual reading, and adds it if so.
bool add_own_case(const JunitCase &item, ReportBuilder &builder);

} // namespace tg
