#include "runner/run.h"

#include "base/error.h"
#include "runner/runner.h"
#include "runner/schedule.h"
#include "snapshot/run_guard.h"
#include "workspace/workspace_copy.h"

namespace tg {
namespace {

// Moves a leading `env NAME=VALUE...` out of the command, so that the runner behind it is recognised.
Environment take_environment(Strings &command) {
    if (command.empty() || program_name(command[0]) != "env")
        return {};
    const auto program = std::find_if(command.begin() + 1, command.end(), [](const std::string &word) {
        return word.starts_with('-') || !contains(word, "=") || word.starts_with("PATH=");
    });
    if (program == command.end() || program->starts_with('-') || contains(*program, "="))
        return {};
    Environment environment;
    for (auto word = command.begin() + 1; word != program; ++word)
        environment[word->substr(0, word->find('='))] = word->substr(word->find('=') + 1);
    command.erase(command.begin(), program);
    return environment;
}

std::unique_ptr<Runner> choose_runner(const Strings &command, Launcher &launcher) {
    if (command.empty())
        fail(TG_ERROR_ARGUMENT, "no test command was given, as in: truegreen run -- go test ./...");
    // These run the rest of their line unchanged.
    const bool is_wrapped =
        is_one_of(program_name(command[0]), "ionice nice nohup setarch taskset time timeout xvfb-run");
    for (auto start = command.begin(); start != (is_wrapped ? command.end() : command.begin() + 1); ++start) {
        for (const auto known : {go_runner, go_binary_runner, pytest_runner, cargo_runner, nextest_runner,
                                 ctest_runner, meson_runner}) {
            if (std::unique_ptr<Runner> runner = known({start, command.end()}, launcher)) {
                launcher.wrapper.assign(command.begin(), start);
                return runner;
            }
        }
    }
    return command_runner(command, launcher);
}

// A command with its runner and gate, ready to execute.
struct Setup {
    Setup(Strings command, const Options &options, Cancel *cancel)
        : workspace(open_workspace(options)), launcher(workspace, take_environment(command), cancel),
          runner(choose_runner(command, launcher)), gate(copy_of(workspace), runner->prepare(), cancel) {
        for (const auto &[name, value] : launcher.environment())
            gate.fingerprints().add_variant("env " + name, hash_bytes(value.value_or("")).hex());
        if (!launcher.wrapper.empty())
            gate.fingerprints().add_variant("wrapper", join(launcher.wrapper, " "));
        runner->describe(gate);
    }

    Workspace workspace;
    Launcher launcher;
    std::unique_ptr<Runner> runner;
    Gate gate;
};

std::string announcement(const Plan &plan) {
    Strings names;
    for (const TestId &test : plan.tests)
        if (plan.covers(test.package))
            names.push_back(test.name);
    const std::string scope = plan.packages.empty() ? "the whole run" : abridge(plan.packages);
    switch (plan.role) {
    case Role::original:
        return fmt::format("running {} afresh, as the journal holds no real pass of its cached results",
                           scope);
    case Role::alone:
        return fmt::format("retrying {} alone", abridge(names));
    case Role::replay:
        return fmt::format("replaying {}", scope);
    case Role::confirm:
        break;
    }
    return fmt::format("confirming {}{}", scope, names.empty() ? "" : " without " + abridge(names));
}

class GatedRun {
public:
    GatedRun(const Strings &command, const Options &options, Cancel *cancel)
        : setup_(command, options, cancel) {
        if (setup_.workspace.options.flag("state")) {
            setup_.launcher.marker = state_.emplace(setup_.workspace, cancel).marker();
            setup_.launcher.on_exit = [this] { state_->note_leftovers(); };
        }
    }

    Findings run() {
        const Instant start = now();
        run_original();
        const Options &options = setup_.workspace.options;
        budget_ = options.duration("retry-budget");
        if (!options.is_set("retry-budget"))
            budget_ = std::max(budget_, std::chrono::duration_cast<Duration>(3 * (now() - start)));
        while (!is_stopped() && run_next()) {
        }
        checkpoint(is_stopped() ? nullptr : setup_.launcher.cancel());
        if (!state_ || is_stopped())
            return setup_.gate.finish(history_);
        const snapshot::Comparison state = state_->finish();
        return setup_.gate.finish(history_, state.findings.items, state.is_judged);
    }

private:
    bool is_stopped() const { return !history_.executions.back().status.was_observed(); }

    void run_original() {
        Execution original = setup_.runner->execute({});
        history_.abilities = setup_.runner->abilities();
        if (original.status.was_observed())
            setup_.runner->learn(setup_.gate, original.report);
        if (!original.status.ok())
            history_.unreached = setup_.runner->unreached(setup_.gate, original.report);
        Report &report = keep(std::move(original)).report;
        if (is_stopped())
            return;

        const std::set<std::string> unproven =
            setup_.gate.recorder().unproven_packages(report, setup_.launcher.cancel());
        if (unproven.empty())
            return;
        std::erase_if(report.tests, [&](const Test &test) { return unproven.contains(test.package); });
        const Execution &fresh = keep(execute({Role::original, {unproven.begin(), unproven.end()}}));
        if (!is_stopped())
            history_.unproven =
                setup_.gate.recorder().unproven_packages(fresh.report, setup_.launcher.cancel());
    }

    bool run_next() {
        const Policy policy = setup_.gate.policy();
        const Assessment assessment = assess(history_, policy);
        if (const std::vector<Plan> retries = plan_retries(history_, policy, assessment); !retries.empty()) {
            for (const Plan &plan : retries)
                if (!is_stopped() && !history_.ran_out_of_time)
                    retry(plan);
            return true;
        }
        // One at a time: a confirming run can turn up a failure that makes the rest pointless.
        const std::vector<Plan> confirmations = plan_confirmations(history_, policy, assessment);
        if (!confirmations.empty())
            keep(execute(confirmations.front()));
        return !confirmations.empty();
    }

    void retry(const Plan &plan) {
        history_.ran_out_of_time = budget_ <= Duration::zero();
        if (history_.ran_out_of_time)
            return;
        const Instant start = now();
        setup_.launcher.deadline = start + budget_;
        Execution execution = execute(plan);
        setup_.launcher.deadline.reset();
        budget_ -= std::chrono::ceil<Duration>(now() - start);
        history_.ran_out_of_time = execution.status.kind == ExitStatus::Kind::out_of_time;
        // A runner's filter can be coarser than ours.
        if (plan.role == Role::alone)
            std::erase_if(execution.report.tests, [&](const Test &test) {
                return !plan.tests.contains({test.package, test.name});
            });
        if (!history_.ran_out_of_time)
            keep(std::move(execution));
    }

    Execution execute(const Plan &plan) {
        setup_.launcher.show(fmt::format("\ntruegreen: {}\n", printable(announcement(plan))));
        return setup_.runner->execute(plan);
    }

    Execution &keep(Execution execution) {
        Execution &kept = history_.executions.emplace_back(std::move(execution));
        if (kept.status.was_observed()) {
            setup_.gate.recorder().recheck(kept.report, history_);
            setup_.gate.recorder().record(kept, history_, false);
        }
        return kept;
    }

    Setup setup_;
    std::optional<snapshot::RunGuard> state_;
    History history_;
    Duration budget_{};
};

FingerprintSurvey read_off(Gate &gate, bool explain) {
    const Fingerprints &fingerprints = gate.fingerprints();
    const std::string &selection = gate.recorder().selection.common;
    FingerprintSurvey survey{fingerprints.of("", selection).hex(),
                             {},
                             fingerprints.tree().hex(),
                             fingerprints.render(TG_FORMAT_TEXT, explain, selection),
                             fingerprints.render(TG_FORMAT_JSON, explain, selection)};
    for (const std::string &package : fingerprints.go_packages())
        survey.packages[package] = fingerprints.of(package, selection).hex();
    return survey;
}

} // namespace

const std::string &FingerprintSurvey::of(std::string_view package) const {
    const auto found = packages.find(package);
    return found != packages.end() ? found->second : workspace;
}

const std::string &FingerprintSurvey::render(tg_format format) const {
    if (format != TG_FORMAT_TEXT && format != TG_FORMAT_JSON)
        fail(TG_ERROR_ARGUMENT, "fingerprints are rendered as text or JSON");
    return format == TG_FORMAT_TEXT ? as_text : as_json;
}

Findings run_gated(const Strings &command, const Options &options, Cancel *cancel) {
    return GatedRun(command, options, cancel).run();
}

FingerprintSurvey survey_fingerprints(const Strings &command, const Options &options, Cancel *cancel) {
    if (command.empty()) {
        Gate gate(open_workspace(options), {}, cancel);
        gate.fingerprints().add_go_packages({});
        return read_off(gate, options.flag("explain"));
    }
    Setup setup(command, options, cancel);
    setup.runner->survey(setup.gate);
    return read_off(setup.gate, options.flag("explain"));
}

} // namespace tg
