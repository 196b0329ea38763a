#include <simdjson.h>

#include "runner/executables.h"
#include "runner/report_files.h"
#include "runner/runner.h"
#include "workspace/glob.h"

namespace tg {
namespace {

constexpr std::string_view meson_values =
    "-C -j -t --gdb-path --logbase --max-lines --maxfail --no-suite --num-processes "
    "--repeat --setup --slice --suite --test-args --timeout-multiplier --wrapper";

class MesonRunner : public Runner {
public:
    MesonRunner(const Strings &command, Launcher &launcher)
        : program_{command[0], "test"}, arguments_({command.begin() + 2, command.end()}, meson_values),
          launcher_(launcher),
          directory_((launcher.workspace().directory / arguments_.value("-C")).lexically_normal()) {}

    Abilities abilities() const override { return {true, true, true, false}; }

    void describe(Gate &gate) override {
        gate.fingerprints().add_variant(
            "meson options",
            shell_line(arguments_.only("-t --benchmark --setup --test-args --timeout-multiplier --wrapper")
                           .normalised()));
        gate.recorder().selection.common =
            shell_line(arguments_.only(" --no-suite --slice --suite").normalised());
    }

    // Only now, because the command builds them first.
    void learn(Gate &gate, const Report & /*original*/) override {
        std::vector<Path> executables;
        simdjson::dom::parser parser;
        simdjson::dom::array tests;
        if (parser.load(directory_ / "meson-info/intro-tests.json").get(tests) != simdjson::SUCCESS)
            return;
        for (const simdjson::dom::element test : tests) {
            Strings words;
            for (const simdjson::dom::element word : test["cmd"].get_array())
                words.emplace_back(word.get_string().value());
            std::ranges::move(files_in_command(words), std::back_inserter(executables));
        }
        gate.fingerprints().add_executables(executables, directory_);
    }

    Execution execute(const Plan &plan) override {
        if (plan.role == Role::original) {
            // Its log does not show what stopping early left out, so it never stops early.
            const std::string logbase =
                arguments_.has("--logbase") ? arguments_.value("--logbase") : "testlog";
            Execution execution =
                run(plan, arguments_.without("--maxfail").words(), directory_ / "meson-logs" / logbase);
            for (const Test &test : execution.report.tests)
                selected_.push_back({test.package, test.name});
            // --repeat ends at the first failure, and nothing can turn that off.
            if (arguments_.has("--repeat") && !execution.status.ok())
                execution.report.problems.push_back(
                    {Problem::Kind::incomplete, "", "--repeat stopped at a failure"});
            return execution;
        }

        const std::vector<TestId> wanted = executables_for(plan, selected_);
        if (wanted.empty())
            return nothing_to_run(plan);
        const Path logbase = launcher_.scratch("testlog");
        const Arguments kept = arguments_.without("--logbase --maxfail");
        const Strings arguments =
            Strings{"--no-rebuild", "--logbase", logbase} +
            (plan.role == Role::replay ? kept.words() : kept.without(" --slice").words() + names_of(wanted));
        Execution execution = run(plan, arguments, logbase);
        require_tests(execution.report, wanted);
        return execution;
    }

private:
    Execution run(const Plan &plan, const Strings &arguments, const Path &logbase) {
        // A setup or a wrapper adds its name to the log's.
        const FreshFiles fresh({escape_glob(logbase.native()) + "*.json"});
        Command command = launcher_.command(program_ + arguments, plan);
        skip_cmocka_cases(command, plan, selected_, launcher_);
        const ExitStatus status = launcher_.run(command);
        ReadSettings settings = launcher_.read_settings();
        if (settings.package.empty())
            settings.package = project_name();
        return {plan, read_written_reports(fresh.all(), settings), status};
    }

    std::string project_name() const {
        simdjson::dom::parser parser;
        std::string_view name;
        const auto error =
            parser.load(directory_ / "meson-info/intro-projectinfo.json")["descriptive_name"].get(name);
        return error == simdjson::SUCCESS ? std::string(name) : "";
    }

    // A bare ":name" matches in every project, and keeps a colon in the name from being misread.
    Strings names_of(const std::vector<TestId> &tests) const {
        const bool has_subprojects =
            std::ranges::any_of(selected_,
                                [&](const TestId &test) { return test.package != selected_[0].package; }) ||
            contains(join(arguments_.values(""), " "), ":");
        Strings names;
        for (const TestId &test : tests)
            names.push_back((has_subprojects ? test.package : "") + ":" + test.name);
        return names;
    }

    Strings program_;
    Arguments arguments_;
    Launcher &launcher_;
    Path directory_;
    std::vector<TestId> selected_;
};

} // namespace

std::unique_ptr<Runner> meson_runner(const Strings &command, Launcher &launcher) {
    if (command.size() < 2 || !is_one_of(program_name(command[0]), "meson meson.py") || command[1] != "test")
        return nullptr;
    return std::make_unique<MesonRunner>(command, launcher);
}

} // namespace tg
