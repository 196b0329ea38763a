#include "runner/go_echo.h"

#include <simdjson.h>

#include "runner/arguments.h"

namespace tg {
namespace {

// Past this much, a test's output is shown as it comes rather than held until its verdict.
constexpr size_t most_held = size_t{4} << 20;

std::string_view field(simdjson::dom::element event, std::string_view name) {
    std::string_view value;
    return event[name].get(value) == simdjson::SUCCESS ? value : std::string_view();
}

bool is_framing(std::string_view output) {
    return output.starts_with("=== ") &&
           is_one_of(output.substr(4, output.find(' ', 4) - 4), "RUN PAUSE CONT NAME");
}

} // namespace

struct GoEcho::State {
    Launcher &launcher;
    Style style;
    simdjson::dom::parser parser{};
    std::map<std::string, std::map<std::string, std::string>, std::less<>> held{}; // by package and test
    std::string ready{};

    void release(std::string_view package) {
        if (const auto found = held.find(package); found != held.end()) {
            for (const auto &[test, output] : found->second)
                ready += output;
            held.erase(found);
        }
    }

    void test_event(simdjson::dom::element event, std::string_view output) {
        auto &tests = held[std::string(field(event, "Package"))];
        const auto entry = tests.try_emplace(std::string(field(event, "Test"))).first;
        const std::string_view action = field(event, "Action");
        if (!is_framing(output))
            entry->second += output;
        if (action == "fail" || entry->second.size() > most_held)
            ready += entry->second;
        if (action == "fail" || action == "pass" || action == "skip" || entry->second.size() > most_held)
            tests.erase(entry);
    }

    void event(simdjson::dom::element event) {
        const std::string_view output = field(event, "Output");
        const std::string_view test = field(event, "Test");
        if (style == Style::verbose || test.starts_with("Benchmark")) {
            ready += output;
        } else if (!test.empty()) {
            test_event(event, output);
        } else if (output != "PASS\n" && !is_framing(output)) {
            // What is still held at a package's end belongs to tests that crashed.
            if (output.starts_with("FAIL\t") || output.starts_with("ok  \t"))
                release(field(event, "Package"));
            ready += output;
        }
    }
};

GoEcho::GoEcho(Launcher &launcher, Style style) : state_(new State{launcher, style}) {}
GoEcho::~GoEcho() = default;

void GoEcho::line(std::string_view line) {
    simdjson::dom::element event;
    if (state_->style != Style::events && line.starts_with('{') &&
        state_->parser.parse(line.data(), line.size()).get(event) == simdjson::SUCCESS)
        state_->event(event);
    else
        state_->ready += line;
}

void GoEcho::flush() {
    if (!state_->ready.empty())
        state_->launcher.show(std::exchange(state_->ready, {}));
}

void GoEcho::finish() {
    while (!state_->held.empty())
        state_->release(state_->held.begin()->first);
    flush();
}

} // namespace tg
