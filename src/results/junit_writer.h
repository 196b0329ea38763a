#pragma once

#include <functional>
#include <string>

#include "results/report.h"

namespace tg {

// Says why a test's failures do not fail the build, or gives empty text.
using Excuse = std::function<std::string(const Test &)>;

// One JUnit document with every attempt and problem, which our own reader reads back the same.
// A test that ended in an excused failure is written as skipped, so that other tools agree with the gate.
std::string write_junit(const Report &report, const Excuse &excuse = {});

} // namespace tg
