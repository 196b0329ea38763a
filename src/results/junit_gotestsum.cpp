// gotestsum lists a package's failures, then its skips, then its passes, with subtests among them.
#include <algorithm>

#include "results/go_run.h"
#include "results/junit_case.h"

namespace tg {
namespace {

struct Folded {
    std::vector<Test> tests;
    TextMap<size_t> positions;

    Test &named(std::string_view package, std::string_view name) {
        const auto [entry, is_new] = positions.try_emplace(std::string(name), tests.size());
        if (is_new)
            tests.push_back({std::string(package), std::string(name)});
        return tests[entry->second];
    }
};

std::string_view text_of_failure(const JunitCase &item) {
    return item.failures.empty() ? std::string_view() : item.failures[0].text;
}

bool never_finished(const JunitCase &item) {
    return !item.failures.empty() && item.negative_time;
}

bool never_resumed(const JunitCase &item) {
    return contains(text_of_failure(item), "=== PAUSE ") && !contains(text_of_failure(item), "=== CONT ");
}

Attempt attempt_of(const JunitCase &item, bool timed_out) {
    Attempt attempt = plain_attempt(item);
    if (!item.failures.empty())
        attempt.detail = item.failures[0].text;
    if (timed_out && never_finished(item))
        attempt.outcome = TG_OUTCOME_TIMEOUT;
    return attempt;
}

// Each repeat of a subtest goes to its parent's next attempt. A failure goes to one that failed.
void add_subtest(Test &parent, Subtest subtest, size_t &next) {
    std::vector<Attempt> &attempts = parent.attempts;
    if (attempts.empty())
        attempts.push_back({subtest.outcome});
    size_t at = std::min(next++, attempts.size() - 1);
    if (is_failure(subtest.outcome) && !is_failure(attempts[at].outcome)) {
        at = 0;
        attempts[0].outcome = is_failure(attempts[0].outcome) ? attempts[0].outcome : subtest.outcome;
    }
    attempts[at].subtests.push_back(std::move(subtest));
}

} // namespace

void fold_gotestsum_suite(JunitSuite &suite, ReportBuilder &builder) {
    // Either name can be shortened by a flag.
    std::string_view package = suite.name;
    bool timed_out = false;
    bool panicked = false;
    size_t running = 0;
    for (const JunitCase &item : suite.held) {
        package = item.classname.size() > package.size() ? item.classname : package;
        timed_out = timed_out || contains(text_of_failure(item), "panic: test timed out");
        panicked = panicked || contains(text_of_failure(item), "\ntesting.tRunner.func1");
        if (never_finished(item) && !never_resumed(item) && !contains(item.name, "/"))
            ++running;
    }

    Folded folded;
    bool ended_early = panicked;
    for (const JunitCase &item : suite.held) {
        if (item.name == "TestMain" && !item.failures.empty()) {
            const std::string &text = item.failures[0].text;
            const bool unbuilt = contains(text, "[build failed]") || contains(text, "[setup failed]");
            builder.add_problem(
                unbuilt ? Problem::Kind::build_failed : Problem::Kind::outside_test, package,
                unbuilt ? "the package did not build" : "the package failed outside its tests", text);
        } else if (!contains(item.name, "/") &&
                   !(item.name.starts_with("Benchmark") && never_finished(item))) {
            Attempt attempt = attempt_of(item, timed_out);
            attempt.interrupted = never_finished(item) && (never_resumed(item) || running > 1 || panicked);
            attempt.bystander = attempt.interrupted && (never_resumed(item) || panicked);
            ended_early = ended_early || never_finished(item);
            folded.named(package, item.name).attempts.push_back(std::move(attempt));
        }
    }
    TextMap<size_t> next_attempts;
    for (const JunitCase &item : suite.held) {
        if (!contains(item.name, "/") || item.name.starts_with("Benchmark"))
            continue;
        Attempt attempt = attempt_of(item, timed_out);
        add_subtest(folded.named(package, go_top_level(item.name)),
                    {item.name, attempt.outcome, attempt.seconds, std::move(attempt.detail)},
                    next_attempts[item.name]);
    }
    for (Test &test : folded.tests) {
        for (Attempt &attempt : test.attempts) {
            if (is_failure(attempt.outcome))
                finish_go_failure(attempt, package, test.name, builder);
        }
        builder.add_test(std::move(test), Repeat::retry);
    }
    if (ended_early)
        builder.add_problem(Problem::Kind::cut_short, package,
                            "the test binary ended early, so later tests may not have run");
    if (!package.empty())
        builder.add_package({std::string(package)});
}

} // namespace tg
