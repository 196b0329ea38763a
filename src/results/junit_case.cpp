#include "results/junit_case.h"

#include <algorithm>

#include <fmt/core.h>

#include "results/executable_cases.h"
#include "results/identity.h"
#include "results/junit_own.h"

namespace tg {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> lower_words) {
    return std::ranges::any_of(lower_words, [&](std::string_view lower) {
        return std::ranges::equal(word, lower, [](char c, char wanted) { return (c | 0x20) == wanted; });
    });
}

std::string detail_of(const JunitFailure &failure) {
    const std::string_view first_line = trim(before(failure.message, "\n")).substr(0, 200);
    return contains(failure.text, first_line) ? failure.text : join_details(failure.message, failure.text);
}

tg_outcome outcome_of(const JunitFailure &failure) {
    const bool timed_out = failure.type == "test timeout" || failure.type == "testTimeoutFailure" ||
                           failure.message == "Timeout" || failure.message.starts_with("Failed: Timeout");
    return timed_out ? TG_OUTCOME_TIMEOUT : TG_OUTCOME_FAIL;
}

std::vector<Attempt> attempts_of(const JunitCase &item) {
    std::vector<Attempt> attempts;
    const auto add_all = [&](const std::vector<JunitFailure> &failures) {
        for (const JunitFailure &failure : failures)
            attempts.push_back(
                {.outcome = outcome_of(failure), .seconds = failure.seconds, .detail = detail_of(failure)});
    };
    add_all(item.earlier);
    if (item.later.empty() || !item.failures.empty())
        attempts.push_back(plain_attempt(item));
    add_all(item.later);
    return attempts;
}

// Says whether the case stands for something other than a test, and reports it if so.
bool add_as_problem(const JunitCase &item, std::string_view package, ReportBuilder &builder) {
    const std::string_view message = item.failures.empty() ? std::string_view() : item.failures[0].message;
    if (item.name.empty()) {
        const bool failed = !item.failures.empty();
        builder.add_problem(failed ? Problem::Kind::outside_test : Problem::Kind::incomplete, package,
                            failed ? "a failure belongs to no named test"
                                   : "a case has no name, as when a run is interrupted",
                            plain_attempt(item).detail);
    } else if (message == "collection failure") {
        builder.add_problem(Problem::Kind::outside_test,
                            item.classname.empty() ? item.name
                                                   : fmt::format("{}.{}", item.classname, item.name),
                            "its tests could not be collected", item.failures[0].text);
    } else if (message == "internal error" && item.classname == "pytest") {
        builder.add_problem(Problem::Kind::incomplete, {}, "pytest stopped with an internal error",
                            item.failures[0].text);
    } else {
        return false;
    }
    return true;
}

void add_ctest_case(const JunitCase &item, ReportBuilder &builder) {
    Attempt attempt = plain_attempt(item);
    // CTest also writes as skipped a test that it could not start.
    if (item.status == "notrun" && !item.skip_message.starts_with("SKIP_") &&
        item.skip_message != "Disabled") {
        attempt = {.outcome = TG_OUTCOME_FAIL, .interrupted = true, .detail = item.skip_message};
        builder.add_problem(Problem::Kind::incomplete, item.name, "CTest could not start the test",
                            item.skip_message);
    } else if (is_failure(attempt.outcome)) {
        attempt.detail = item.failures.empty() ? "" : detail_of(item.failures[0]);
    }
    const std::string_view message = item.failures.empty() ? std::string_view() : item.failures[0].message;
    add_executable_cases(attempt, item.name,
                         {.output = item.output,
                          .errors = item.errors,
                          .ended_abnormally = !message.empty() && message != "Failed"});
    builder.add_attempt(item.name, item.name, std::move(attempt));
}

void add_meson_case(const JunitCase &item, ReportBuilder &builder) {
    TestId id = meson_identity(item.name, item.classname);
    // A test's own name can look like a prefix.
    if (const std::string project = meson_project_name(item.classname); id.package != project)
        id = {project, item.name};
    Attempt attempt = plain_attempt(item);
    attempt.detail.clear();
    add_executable_cases(attempt, id.name, {item.output, item.errors});
    builder.add_attempt(id.package, id.name, std::move(attempt));
}

// For a test that speaks TAP, Meson writes a suite named "PROJECT.TEST"; for GoogleTest,
// "PROJECT.TEST.SUITE".
void fold_meson_suite(JunitSuite &suite, ReportBuilder &builder) {
    std::string_view name = suite.name;
    if (suite.from_googletest)
        name = name.substr(0, name.rfind('.'));
    // A project's name can hold dots, but where the test has a prefix, that repeats it.
    size_t dot = name.find('.');
    for (size_t at = dot; at != not_found; at = name.find('.', at + 1)) {
        const TestId id = meson_identity(name.substr(at + 1), {});
        if (id.package == meson_project_name(name.substr(0, at)))
            dot = at;
    }
    const TestId id = meson_identity(name.substr(dot + 1), name.substr(0, dot));
    Attempt attempt{.outcome = TG_OUTCOME_SKIP, .seconds = suite.seconds};
    for (const JunitCase &item : suite.held) {
        Attempt part = plain_attempt(item);
        if (is_failure(part.outcome))
            attempt.detail = join_details(attempt.detail, part.detail);
        if (part.outcome != TG_OUTCOME_SKIP && !is_failure(attempt.outcome))
            attempt.outcome = part.outcome;
    }
    add_executable_cases(attempt, id.name, {suite.output, suite.errors});
    builder.add_attempt(id.package, id.name, std::move(attempt),
                        suite.from_googletest ? Repeat::same_test : Repeat::namesake);
}

} // namespace

Attempt plain_attempt(const JunitCase &item) {
    Attempt attempt{.outcome = TG_OUTCOME_PASS, .seconds = item.seconds};
    if (!item.failures.empty() && !item.expected_to_fail)
        attempt.outcome = outcome_of(item.failures[0]);
    else if (!item.status.empty() &&
             is_one_of(item.status, {"fail", "failed", "failure", "error", "errored"}))
        attempt.outcome = TG_OUTCOME_FAIL;
    else if (item.skipped ||
             (!item.status.empty() && is_one_of(item.status, {"notrun", "disabled", "skipped", "skip",
                                                              "ignored", "untested", "pending"})))
        attempt.outcome = TG_OUTCOME_SKIP;
    if (is_failure(attempt.outcome)) {
        Detail detail;
        for (const JunitFailure &failure : item.failures)
            detail.append_line(detail_of(failure));
        for (const std::string *output : {&item.output, &item.errors}) {
            if (!output->empty())
                detail.append_line(*output);
        }
        attempt.detail = detail.take();
    }
    return attempt;
}

void add_junit_case(JunitCase &&item, JunitSuite &suite, std::string_view package, ReportBuilder &builder) {
    if (suite.dialect == JunitDialect::truegreen && add_own_case(item, builder))
        return;
    // node:test gives every case the class "test".
    const bool has_class = !item.classname.empty() && (item.classname != "test" || suite.name.empty());
    const bool keeps_class =
        has_class || suite.dialect == JunitDialect::pytest || suite.dialect == JunitDialect::truegreen;
    if (!keeps_class || !item.classname.empty())
        package = keeps_class ? item.classname : suite.name.empty() ? package : suite.name;
    if (add_as_problem(item, package, builder))
        return;
    if (suite.dialect == JunitDialect::gotestsum ||
        (suite.dialect == JunitDialect::meson && (!item.timed || suite.from_googletest))) {
        suite.held.push_back(std::move(item));
    } else if (suite.dialect == JunitDialect::meson) {
        add_meson_case(item, builder);
    } else if (suite.dialect == JunitDialect::ctest) {
        add_ctest_case(item, builder);
    } else {
        const bool is_teardown =
            !item.failures.empty() && (item.failures[0].message.starts_with("failed on teardown") ||
                                       item.failures[0].message == "test teardown failure");
        Test test{{}, std::move(item.name), attempts_of(item)};
        test.package =
            package.data() == item.classname.data() ? std::move(item.classname) : std::string(package);
        suite.has_failures = suite.has_failures || is_failure(test.outcome());
        builder.add_test(std::move(test), is_teardown ? Repeat::same_test : Repeat::namesake);
    }
}

void finish_junit_suite(JunitSuite &suite, ReportBuilder &builder) {
    if (suite.dialect == JunitDialect::gotestsum)
        fold_gotestsum_suite(suite, builder);
    else if (!suite.held.empty())
        fold_meson_suite(suite, builder);
}

} // namespace tg
