#include "results/pytest_events.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <simdjson.h>

namespace tg {
namespace {

using Event = simdjson::dom::element;

constexpr size_t longest_detail = size_t{16} << 10;

template <typename T>
T field(Event event, std::string_view name) {
    T value{};
    return event[name].get(value) == simdjson::SUCCESS ? value : T{};
}

Strings texts(Event event, std::string_view name) {
    Strings values;
    if (simdjson::dom::array list; event[name].get(list) == simdjson::SUCCESS)
        for (const Event item : list)
            if (std::string_view text; item.get(text) == simdjson::SUCCESS)
                values.emplace_back(text);
    return values;
}

// pytest puts the error last.
std::string detail_of(Event event) {
    const auto detail = field<std::string_view>(event, "detail");
    return std::string(detail.substr(detail.size() - std::min(detail.size(), longest_detail)));
}

class SessionBuilder {
public:
    void take(Event event) {
        const auto kind = field<std::string_view>(event, "truegreen-pytest");
        const std::string id(field<std::string_view>(event, "id"));
        if (kind == "session")
            begin(event);
        else if (kind == "selected")
            session_.selection = {texts(event, "ids"), std::string(field<std::string_view>(event, "seed")),
                                  field<bool>(event, "distributed")};
        else if (kind == "collect")
            collect(id, event);
        else if (kind == "start")
            running_.insert(id);
        else if (kind == "phase")
            phase(id, event);
        else if (kind == "finish")
            running_.erase(id);
        else if (kind == "end")
            end_ = End{field<int64_t>(event, "status"), field<bool>(event, "stopped_at_failure")};
    }

    PytestSession finish() {
        Report &report = session_.report;
        report.dialect = Dialect::pytest;
        blame_running_tests();
        check_ending();
        session_.selection.stopped_early = end_ && end_->stopped_at_failure;
        for (Test &test : report.tests) {
            for (Attempt &attempt : test.attempts)
                if (attempt.outcome == TG_OUTCOME_UNKNOWN)
                    attempt.outcome = TG_OUTCOME_SKIP; // set up but never called, as under --setup-only
            if (test.ambiguous)
                test.attempts = {*std::ranges::max_element(test.attempts, {}, badness)};
        }
        if (report.conditions)
            std::ranges::transform(session_.selection.node_ids,
                                   std::back_inserter(report.conditions->selected), pytest_identity);
        return std::move(session_);
    }

private:
    struct End {
        int64_t status;
        bool stopped_at_failure;
    };

    static int badness(const Attempt &attempt) {
        return is_failure(attempt.outcome) ? 2 : static_cast<int>(attempt.outcome == TG_OUTCOME_PASS);
    }

    void begin(Event event) {
        Conditions conditions{{}, texts(event, "path"), texts(event, "outputs"), {}};
        if (simdjson::dom::object variant; event["variant"].get(variant) == simdjson::SUCCESS)
            for (const auto [name, value] : variant)
                conditions.variant.emplace(name, field<std::string_view>(event["variant"].value(), name));
        session_.report.conditions = std::move(conditions);
        session_.report.recognised = true;
        session_.report.has_timestamps = true;
    }

    Test &test_for(const std::string &id) {
        std::vector<Test> &tests = session_.report.tests;
        const auto [entry, is_new] = positions_.try_emplace(pytest_identity(id), tests.size());
        if (is_new)
            tests.push_back({entry->first.package, entry->first.name});
        return tests[entry->second];
    }

    // Each of xdist's workers collects, and reports, the same.
    void collect(const std::string &id, Event event) {
        if (!collected_.insert(id).second)
            return;
        if (field<std::string_view>(event, "outcome") == "skipped")
            test_for(id).attempts.push_back({.outcome = TG_OUTCOME_SKIP});
        else
            session_.report.problems.push_back(
                {Problem::Kind::outside_test, id, "pytest could not collect its tests", detail_of(event)});
    }

    void phase(const std::string &id, Event event) {
        const auto when = field<std::string_view>(event, "when");
        const auto outcome = field<std::string_view>(event, "outcome");
        Test &test = test_for(id);
        if (when == "setup" || test.attempts.empty()) {
            test.ambiguous |= !test.attempts.empty() && rerunning_.erase(id) == 0;
            test.attempts.emplace_back();
        }
        Attempt &attempt = test.attempts.back();
        attempt.seconds += field<double>(event, "seconds");
        if (outcome == "rerun")
            rerunning_.insert(id);
        if (outcome != "passed" && outcome != "skipped") {
            attempt.outcome = TG_OUTCOME_FAIL;
            if (attempt.detail.size() < longest_detail)
                attempt.detail += detail_of(event);
        } else if (!is_failure(attempt.outcome) && (when == "call" || outcome == "skipped")) {
            attempt.outcome = outcome == "passed" ? TG_OUTCOME_PASS : TG_OUTCOME_SKIP;
        }
        // xdist reports a worker's crash as a phase of its own, and nothing follows it.
        if (!is_one_of_phases(when))
            running_.erase(id);
    }

    static bool is_one_of_phases(std::string_view when) {
        return when == "setup" || when == "call" || when == "teardown";
    }

    void blame_running_tests() {
        // Workers are stopped in mid-test once another has failed.
        const bool was_stopped = end_ && end_->stopped_at_failure && session_.selection.is_distributed;
        for (const std::string &id : running_) {
            Test &test = test_for(id);
            if (test.attempts.empty())
                test.attempts.emplace_back();
            Attempt &attempt = test.attempts.back();
            if (was_stopped)
                continue;
            attempt.outcome = TG_OUTCOME_FAIL;
            attempt.interrupted = session_.selection.is_distributed;
            has_crashed_ |= !attempt.interrupted;
            attempt.detail += "pytest ended during this test";
        }
    }

    void check_ending() {
        const size_t unrun = std::ranges::count_if(session_.selection.node_ids, [&](const std::string &id) {
            return !positions_.contains(pytest_identity(id));
        });
        const auto add = [&](Problem::Kind kind, const std::string &message) {
            session_.report.problems.push_back({kind, "", message});
        };
        constexpr int64_t interrupted = 2;
        constexpr int64_t usage_error = 4;
        const bool is_explained = !session_.report.problems.empty();
        if (has_crashed_)
            add(Problem::Kind::cut_short, "pytest ended during a test");
        else if (!end_)
            add(Problem::Kind::incomplete, "pytest ended before its session did");
        else if (end_->stopped_at_failure && end_->status <= interrupted)
            add(Problem::Kind::cut_short, "pytest stopped at a failure");
        else if (end_->status >= interrupted && end_->status <= usage_error && !is_explained)
            add(Problem::Kind::incomplete, fmt::format("pytest gave up, with status {}", end_->status));
        else if (unrun > 0 && !is_explained)
            add(Problem::Kind::incomplete,
                fmt::format("pytest never ran {}", count_of(unrun, "selected test")));
    }

    PytestSession session_;
    std::map<TestId, size_t> positions_;
    std::set<std::string> collected_;
    std::set<std::string> running_;
    std::set<std::string> rerunning_;
    std::optional<End> end_;
    bool has_crashed_ = false;
};

} // namespace

PytestSession read_pytest_events(std::string_view events) {
    SessionBuilder builder;
    simdjson::dom::parser parser;
    // A line that a crash tore leaves a test unfinished, or the session without an end.
    for (const std::string_view line : split(events, '\n'))
        if (Event event;
            !line.empty() && parser.parse(line.data(), line.size()).get(event) == simdjson::SUCCESS)
            builder.take(event);
    PytestSession session = builder.finish();
    session.report.content = hash_bytes(events);
    return session;
}

} // namespace tg
