// Any command that we do not know: its results come from its output, or from the files that it writes.
#include "base/error.h"
#include "runner/report_files.h"
#include "runner/runner.h"

namespace tg {
namespace {

class CommandRunner : public Runner {
public:
    CommandRunner(Strings command, Launcher &launcher)
        : command_(std::move(command)), launcher_(launcher),
          globs_(launcher.workspace().options.list("report")),
          skip_template_(launcher.workspace().options.text("skip-template")) {}

    Abilities abilities() const override { return {.confirms = !skip_template_.empty()}; }

    // Any word of it may be a flag that matters.
    void describe(Gate &gate) override {
        const Workspace &workspace = launcher_.workspace();
        gate.fingerprints().add_variant("command", join(command_, " "));
        gate.fingerprints().add_variant("directory", workspace.directory.lexically_relative(workspace.root));
    }

    void learn(Gate &gate, const Report &original) override { gate.learn_conditions(original); }

    Execution execute(const Plan &plan) override {
        if (plan.role == Role::confirm)
            return confirm(plan);
        Command command = launcher_.command(command_, plan);
        if (!plan.packages.empty())
            command.environment["GOFLAGS"] = go_flags() + " -count=1";
        Execution execution = run(command, {});
        report_files_.assign(execution.report.files.begin(), execution.report.files.end());
        for (const Test &test : execution.report.tests)
            if (test.outcome() != TG_OUTCOME_SKIP)
                expected_.insert({test.package, test.name});
        return execution;
    }

private:
    std::string go_flags() const {
        try {
            return std::string(trim(launcher_.ask({"go", "env", "GOFLAGS"}).output));
        } catch (const Error &) {
            return launcher_.variable("GOFLAGS"); // the command reaches Go some other way
        }
    }

    Execution run(const Command &command, const Plan &plan) {
        if (globs_.empty()) {
            ReportReader reader(launcher_.read_settings());
            const ExitStatus status = launcher_.run(command, [&](std::string_view bytes) {
                launcher_.show(bytes);
                reader.feed(bytes);
            });
            return {plan, reader.finish(), status};
        }
        const FreshFiles fresh(globs_);
        const ExitStatus status = launcher_.run(command);
        const std::vector<Path> files = fresh.all();
        Report report = files.empty() ? Report() : read_written_reports(files, launcher_.read_settings());
        for (const std::string &glob : globs_)
            if (fresh.matching(glob).empty())
                report.problems.push_back(
                    {Problem::Kind::incomplete, "",
                     fmt::format(
                         "the command wrote no report at {} (files from before the run are never read)",
                         glob)});
        return {plan, std::move(report), status};
    }

    // Names reach the template as arguments and variables, so that the shell never reads them as code.
    Execution confirm(const Plan &plan) {
        Strings names;
        Strings patterns;
        for (const TestId &test : plan.tests) {
            names.push_back(test.name);
            patterns.push_back("^" + escape_regex(test.name) + "$");
        }
        Command command =
            launcher_.command(Strings{"sh", "-c", skip_template_, "skip-template"} + names, plan);
        command.environment["TRUEGREEN_SKIP"] = join(names, "\n");
        command.environment["TRUEGREEN_SKIP_REGEX"] = join(patterns, "|");
        const PreservedFiles preserved(report_files_, launcher_.scratch("reports"));
        Execution execution = run(command, plan);
        require_other_tests(execution, names);
        return execution;
    }

    // A template that runs less than the command did would confirm nothing.
    void require_other_tests(Execution &execution, const Strings &skipped) const {
        std::multiset<std::string> ran;
        for (const Test &test : execution.report.tests)
            if (test.outcome() != TG_OUTCOME_SKIP)
                ran.insert(test.name);
        Strings missing;
        for (const TestId &test : expected_) {
            if (const auto found = ran.find(test.name); found != ran.end())
                ran.erase(found);
            else if (std::ranges::count(skipped, test.name) == 0)
                missing.push_back(test.name);
        }
        if (!missing.empty())
            execution.report.problems.push_back(
                {Problem::Kind::incomplete, "", "the skip-template also left out " + abridge(missing)});
    }

    Strings command_;
    Launcher &launcher_;
    Strings globs_;
    std::string skip_template_;
    std::vector<Path> report_files_;
    std::set<TestId> expected_;
};

} // namespace

std::unique_ptr<Runner> command_runner(const Strings &command, Launcher &launcher) {
    return std::make_unique<CommandRunner>(command, launcher);
}

} // namespace tg
