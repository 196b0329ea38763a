// The events that our probe writes from inside pytest (runner/pytest_probe.py).
#pragma once

#include "results/report.h"

namespace tg {

// The pytest plugin feeds its events to a ReportReader, whole.
constexpr std::string_view pytest_events_start = R"({"truegreen-pytest":)";

// What it takes to run the same tests again in the same order.
struct PytestSelection {
    Strings node_ids;
    std::string seed; // pytest-randomly's
    bool is_distributed = false;
    bool stopped_early = false;
};

struct PytestSession {
    Report report;
    PytestSelection selection;
};

PytestSession read_pytest_events(std::string_view events);

} // namespace tg
