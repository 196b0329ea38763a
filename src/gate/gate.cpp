#include "gate/gate.h"

#include <fcntl.h>

#include "base/error.h"
#include "gate/merge.h"

namespace tg {
namespace {

void add_counters(Findings &findings, const Report &merged, const Assessment &assessment) {
    const Counts counts = count_tests(merged);
    std::set<TestId> excused;
    for (const Failure &failure : assessment.failures)
        if (failure.cover.excuses)
            excused.insert(failure.test);
    findings.counters = {{"passed", counts.passed},
                         {"failed", counts.failed},
                         {"skipped", counts.skipped},
                         {"flaky", counts.flaky},
                         {"excused", excused.size()}};
}

// The verdict is about the tests, so a file that cannot be written is a warning beside it.
void write_output(Findings &findings, const Path &file, const std::function<void()> &write) {
    if (file.empty())
        return;
    try {
        make_directories(file.parent_path());
        write();
    } catch (const Error &error) {
        findings.add({"output", TG_SEVERITY_WARNING, file, error.what()});
    }
}

// An execution that we did not see end proves nothing either way.
const Execution *find_unobserved(const History &history) {
    const auto found = std::ranges::find_if(
        history.executions, [](const Execution &execution) { return !execution.status.was_observed(); });
    return found != history.executions.end() ? &*found : nullptr;
}

} // namespace

Gate::Gate(Workspace workspace, const Strings &outputs, Cancel *cancel)
    : workspace_(std::move(workspace)), quarantine_(Quarantine::load(workspace_.quarantine_file())),
      fingerprints_(workspace_, outputs, cancel), recorder_(workspace_, fingerprints_), cancel_(cancel) {}

Policy Gate::policy() const {
    return {quarantine_, workspace_.options, fingerprints_.labels(), opened_unix_};
}

bool Gate::excuses(std::string_view package, std::string_view test) const {
    const TestId id = canonical_identity(package, test);
    return find_cover(policy(), id, id.name).excuses;
}

void Gate::learn_conditions(const Report &report) {
    fingerprints_.exclude(report.files);
    if (report.conditions) {
        fingerprints_.exclude(report.conditions->outputs);
        for (const auto &[name, value] : report.conditions->variant)
            fingerprints_.add_variant(name, value);
        fingerprints_.add_python_path(
            {report.conditions->python_path.begin(), report.conditions->python_path.end()});
        recorder_.selection = {.common = name_selection(report.conditions->selected)};
        return;
    }
    if (report.dialect == Dialect::go)
        fingerprints_.add_go_packages({});
    recorder_.selection = infer_selection(report, fingerprints_);
}

Findings Gate::judge_report(const Report &report, int exit_code) {
    if (std::exchange(has_judged_, true))
        fail(TG_ERROR_ARGUMENT, "a gate judges one run; open another for the next");
    History history;
    const ExitStatus status = exit_code < 0
                                  ? ExitStatus{ExitStatus::Kind::signalled, -std::max(exit_code, -255)}
                                  : ExitStatus{ExitStatus::Kind::exited, exit_code};
    Execution &execution = history.executions.emplace_back();
    execution.report = report;
    execution.status = status;
    learn_conditions(report);
    recorder_.recheck(report, history);
    // The Go packages were listed only now, so any change since the gate opened may be theirs.
    if (const Strings changed = fingerprints_.changed_inputs(""); !changed.empty())
        history.changed_files = changed;
    else
        recorder_.record(execution, history, true);
    history.unproven = recorder_.unproven_packages(report, cancel_);
    return finish(history);
}

Findings Gate::finish(const History &history, const std::vector<Finding> &more, bool is_judged) {
    const Policy policy = this->policy();
    const Assessment assessment = assess(history, policy);
    const Execution *unobserved = find_unobserved(history);
    Findings findings = unobserved != nullptr ? unjudged("the command " + unobserved->status.describe())
                                              : judge(history, policy, assessment);
    std::ranges::copy(recorder_.warnings, std::back_inserter(findings.items));
    std::ranges::copy(more, std::back_inserter(findings.items));
    conclude(findings, workspace_.options, is_judged && unobserved == nullptr);

    Report merged = merge_executions(history, assessment);
    add_counters(findings, merged, assessment);
    const Path junit = workspace_.options.text("junit");
    write_output(findings, junit,
                 [&] { replace_file(junit, merged_junit(std::move(merged), assessment, findings)); });
    const Path markdown = workspace_.options.text("markdown");
    write_output(findings, markdown, [&] {
        const Fd file = open_file(markdown, O_WRONLY | O_CREAT | O_APPEND);
        write_all(file.get(), "\n" + render(findings, TG_FORMAT_MARKDOWN), markdown.native());
    });
    return findings;
}

} // namespace tg
