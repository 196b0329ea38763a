#include "runner/go_echo.h"
#include "runner/go_flags.h"
#include "runner/runner.h"

namespace tg {
namespace {

class GoRunner : public Runner {
public:
    GoRunner(std::string program, GoCommandLine line, Launcher &launcher)
        : program_(std::move(program)), line_(std::move(line)), launcher_(launcher),
          directory_((launcher.workspace().directory / line_.flags.value("-C")).lexically_normal()) {}

    Abilities abilities() const override {
        return {true, true, true, true, is_go_flag_on(effective_, "-failfast")};
    }

    Strings prepare() override {
        Strings inherited;
        const std::string goflags = launcher_.ask({program_, "env", "GOFLAGS"}).output;
        for (const std::string_view word : split(trim(goflags), ' '))
            if (word.starts_with('-'))
                inherited.emplace_back(word);
        effective_ = Arguments(parse_go_command_line(inherited).flags.words() + line_.flags.words(), "");
        pinned_ = pin_go_shuffle(effective_);
        // With no journal, no cached pass could be vouched for. And one shows nothing of the machine's state.
        const Options &options = launcher_.workspace().options;
        if ((options.flag("no-cache") || options.flag("state")) && !effective_.has("-count"))
            pinned_.emplace_back("-count=1");
        return go_outputs(effective_, directory_);
    }

    void describe(Gate &gate) override {
        gate.fingerprints().add_go_packages(
            {.program = program_,
             .directory = directory_,
             .flags = go_build_flags(line_.flags).words(),
             .patterns = line_.packages.empty() ? Strings{"."} : line_.packages,
             .environment = launcher_.environment()});
        gate.recorder().selection.common = go_selection(effective_, line_.passthrough);
    }

    Strings unreached(Gate &gate, const Report &original) override {
        std::set<std::string> reached;
        for (const Package &package : original.packages)
            reached.insert(package.name);
        Strings packages = gate.fingerprints().go_packages();
        // Without the list, only the whole command can show what -failfast left out.
        if (packages.empty() && is_go_flag_on(effective_, "-failfast"))
            return {""};
        std::erase_if(packages, [&](const std::string &package) { return reached.contains(package); });
        return packages;
    }

    Execution execute(const Plan &plan) override {
        const Strings added =
            plan == Plan() ? Strings() : go_rerun_flags(effective_, plan, original_, launcher_);
        const Strings arguments = Strings{program_, "test"} + line_.flags.without("-C -json").words() +
                                  pinned_ + added + Strings{"-json"} + packages_for(plan) + line_.passthrough;
        Command command = launcher_.command(arguments, plan);
        command.directory = directory_;

        ReportReader reader(launcher_.read_settings());
        GoEcho echo(launcher_, style());
        const auto take_line = [&](std::string_view line) {
            reader.feed(line);
            echo.line(line);
        };
        // Whole lines only, so that a message on one stream cannot land inside an event on the other.
        LineSplitter output(take_line);
        LineSplitter errors(take_line);
        const auto sink_for = [&](LineSplitter &splitter) {
            return [&](std::string_view bytes) {
                splitter.feed(bytes);
                echo.flush();
            };
        };
        const ExitStatus status = launcher_.run(command, sink_for(output), sink_for(errors));
        errors.finish();
        output.finish();
        echo.finish();
        Execution execution{plan, reader.finish(), status};
        mark_go_namesakes(execution.report, effective_);
        if (plan == Plan() && !status.ok())
            original_ = execution.report;
        return execution;
    }

private:
    // A list of files, or the current directory, is one package that may have no usable import path.
    Strings packages_for(const Plan &plan) const {
        const bool is_single = line_.packages.empty() || line_.packages[0].ends_with(".go");
        return plan.packages.empty() || is_single ? line_.packages : plan.packages;
    }

    GoEcho::Style style() const {
        if (is_go_flag_on(effective_, "-json"))
            return GoEcho::Style::events;
        return is_go_flag_on(effective_, "-v") ? GoEcho::Style::verbose : GoEcho::Style::failures;
    }

    std::string program_;
    GoCommandLine line_;
    Launcher &launcher_;
    Path directory_;
    Arguments effective_; // GOFLAGS, then the command line
    Strings pinned_;
    Report original_;
};

} // namespace

std::unique_ptr<Runner> go_runner(const Strings &command, Launcher &launcher) {
    // `go -C dir test` means `go test -C dir`.
    const auto test = std::ranges::find(command, "test");
    const std::string name = program_name(command[0]);
    if ((name != "go" && !name.starts_with("go1.")) || test == command.end() ||
        (test != command.begin() + 1 && !command[1].starts_with("-C")))
        return nullptr;
    const Strings words = Strings(command.begin() + 1, test) + Strings(test + 1, command.end());
    return std::make_unique<GoRunner>(command[0], parse_go_command_line(words), launcher);
}

} // namespace tg
