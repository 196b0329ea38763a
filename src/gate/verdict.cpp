#include "gate/verdict.h"

#include <fmt/core.h>

#include "gate/failure_finding.h"

namespace tg {
namespace {

constexpr std::string_view whole_run = "the run";

std::string subject_of(const std::string &package) {
    return package.empty() ? std::string(whole_run) : package;
}

std::string_view title_of(Role role) {
    if (role == Role::original)
        return "the command";
    return role == Role::replay ? "a replay" : "the confirming run, with the excused tests skipped,";
}

std::string_view kind_of(const Problem &problem) {
    if (problem.kind == Problem::Kind::build_failed)
        return "build-failed";
    return problem.kind == Problem::Kind::outside_test ? "outside-test" : "incomplete";
}

bool is_clean(const Execution &execution) {
    return execution.status.ok() && execution.report.problems.empty() && failed_tests(execution).empty();
}

// Shells and timeout(1) use these for a command that was killed or never started.
bool was_killed(const ExitStatus &status) {
    return status.kind != ExitStatus::Kind::exited || status.code >= 124;
}

bool was_cut_short(const Execution &execution) {
    return std::ranges::count(execution.report.problems, Problem::Kind::cut_short, &Problem::kind) > 0;
}

// Failures that no test accounts for are never excused.
void assess_execution(const History &history, const Policy &policy, const Execution &execution,
                      Assessment &assessment, std::set<std::pair<std::string, std::string>> &reported) {
    const std::vector<const Test *> failed = failed_tests(execution);
    const Role role = execution.plan.role;
    bool is_explained = !failed.empty() && (!was_killed(execution.status) || was_cut_short(execution));
    for (const Problem &problem : execution.report.problems) {
        if (problem.kind == Problem::Kind::cut_short && !failed.empty()) {
            assessment.unsettled.insert(history.unit_of(problem.package));
            continue;
        }
        is_explained = true;
        if (reported.emplace(problem.package, problem.message).second)
            assessment.findings.add(
                {.kind = std::string(kind_of(problem)),
                 .subject = subject_of(problem.package),
                 .message = problem.message + (role == Role::original ? "" : " (seen when it was run again)"),
                 .detail = policy.options.flag("details") ? problem.detail : "",
                 .advice =
                     problem.kind == Problem::Kind::incomplete && !execution.report.cargo_targets.empty()
                         ? "to see which test ended the binary, add: -- --test-threads=1"
                         : ""});
    }
    if (execution.status.ok())
        return;
    for (const Test *test : failed)
        assessment.unsettled.insert(history.unit_of(test->package));
    if (!is_explained && reported.emplace("", execution.status.describe()).second)
        assessment.findings.add({.kind = "exit-status",
                                 .subject = subject_of(join(execution.plan.packages, " ")),
                                 .message = fmt::format("{} {}, and no failed test explains that",
                                                        title_of(role), execution.status.describe()),
                                 .advice = "look in the runner's output for a failure outside the tests"});
}

bool any_test_ran(const History &history) {
    return std::ranges::any_of(history.executions, [](const Execution &execution) {
        return std::ranges::any_of(execution.report.tests,
                                   [](const Test &test) { return test.outcome() != TG_OUTCOME_SKIP; });
    });
}

void assess_coverage(const History &history, Findings &findings) {
    const Report &first = history.executions.front().report;
    if (!any_test_ran(history))
        findings.add(
            {.kind = "no-tests",
             .subject = std::string(whole_run),
             .message = first.tests.empty() ? "no test is known to have run" : "every test was skipped",
             .advice = first.tests.empty() && !history.abilities.retries
                           ? "have the runner list each test (go test -v, TAP), or write JUnit and name it "
                             "with --report"
                           : ""});
    for (const std::string &package : history.unproven)
        findings.add(
            {.kind = "cached",
             .subject = package,
             .message =
                 "Go replayed its passes from the cache, and the journal holds no real pass of this code",
             .advice = "run go test with -count=1, or under 'truegreen run'"});
    if (!history.changed_files.empty())
        findings.add({.kind = "code-changed",
                      .severity = TG_SEVERITY_WARNING,
                      .subject = abridge(history.changed_files),
                      .message = "this changed while the tests ran, so their results are no evidence",
                      .advice = "if the tests write it, ignore it in git or name it with --output"});
}

bool may_go_unconfirmed(const History &history, const Policy &policy) {
    const Execution &original = history.executions.front();
    return policy.options.flag("allow-unconfirmed") && !original.report.hides_failures &&
           !was_cut_short(original);
}

Finding unconfirmed(const History &history, const Policy &policy, const std::string &unit) {
    Finding finding{.kind = "unconfirmed", .subject = subject_of(unit), .message = ""};
    const Execution &original = history.executions.front();
    const auto cut = std::ranges::find_if(original.report.problems, [&](const Problem &problem) {
        return history.unit_of(problem.package) == unit;
    });
    if (history.abilities.confirms) {
        finding.message = "no run with the excused tests skipped passed, so their failures may hide another";
        finding.advice =
            "see the output of the confirming run; a case that cannot be skipped needs its whole "
            "test quarantined";
    } else if (cut != original.report.problems.end()) {
        finding.message = cut->message + "; only a run without the excused tests can show what that hid";
        finding.advice = "use 'truegreen run' with a known runner, or with a skip-template";
    } else {
        finding.message =
            fmt::format("the command {}, and an excused failure can hide another behind the same status",
                        original.status.describe());
        finding.advice =
            original.report.hides_failures
                ? "this report format can show a failure as a pass; use Meson's testlog.json"
                : "use 'truegreen run' with a known runner or a skip-template, or take the risk with "
                  "--allow-unconfirmed";
    }
    if (!history.abilities.confirms && may_go_unconfirmed(history, policy)) {
        finding.severity = TG_SEVERITY_WARNING;
        finding.advice.clear();
    }
    return finding;
}

} // namespace

Assessment assess(const History &history, const Policy &policy) {
    Assessment assessment;
    assessment.failures = find_failures(history, policy);
    assessment.unsettled.insert(history.unreached.begin(), history.unreached.end());

    std::set<std::pair<std::string, std::string>> reported;
    for (const Execution &execution : history.executions)
        if (execution.plan.role != Role::alone)
            assess_execution(history, policy, execution, assessment, reported);
    for (const Execution &execution : history.executions) {
        const Plan &plan = execution.plan;
        if ((plan.role == Role::replay || plan.role == Role::confirm) && is_clean(execution))
            std::erase_if(assessment.unsettled, [&](const std::string &unit) { return plan.covers(unit); });
        if (plan.role == Role::replay && plan.packages.empty() && fails_only_excused(execution, policy))
            assessment.replayed_whole = true;
    }

    for (const Failure &failure : assessment.failures)
        assessment.findings.add(describe_failure(failure, history, policy, assessment.replayed_whole));
    assess_coverage(history, assessment.findings);
    return assessment;
}

Findings judge(const History &history, const Policy &policy, const Assessment &assessment) {
    Findings findings = assessment.findings;
    // Beside a real failure the doubt is moot. Beside an accepted one it still stands.
    if (!has_standing_errors(findings, policy.options))
        for (const std::string &unit : assessment.unsettled)
            findings.add(unconfirmed(history, policy, unit));
    return findings;
}

} // namespace tg
