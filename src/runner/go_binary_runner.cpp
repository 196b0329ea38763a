// A test binary from `go test -c`, or one that gates itself from TestMain.
#include "base/error.h"
#include "results/go_lines.h"
#include "results/scan.h"
#include "runner/go_flags.h"
#include "runner/runner.h"

namespace tg {
namespace {

// Shows verbose output as it would be without -test.v: only that of the tests that do not pass.
class QuietEcho {
public:
    explicit QuietEcho(Launcher &launcher) : launcher_(launcher) {}

    void line(std::string_view line) {
        std::string_view rest = trim(line);
        if (consume(rest, "=== ") && is_one_of(consume_word(rest), "RUN PAUSE CONT NAME")) {
            current_ = go_top_level(consume_word(rest));
            return;
        }
        const auto result = parse_go_result(trim(line));
        const bool is_shown = !result || is_failure(result->outcome);
        if (result && (result->name == current_ || held_.contains(result->name))) {
            const auto output = held_.extract(std::string(result->name));
            if (is_shown)
                launcher_.show(std::string(line) + (output ? output.mapped() : ""));
            current_.clear();
        } else if (is_shown && current_.empty()) {
            launcher_.show(line);
        } else if (is_shown && held_[current_].append(line).size() > most_held) {
            launcher_.show(std::exchange(held_[current_], {}));
        }
    }

    // What is still held belongs to tests that crashed.
    void finish() {
        for (const auto &[test, output] : held_)
            launcher_.show(output);
    }

private:
    static constexpr size_t most_held = size_t{4} << 20;

    Launcher &launcher_;
    std::string current_;
    std::map<std::string, std::string, std::less<>> held_;
};

class GoBinaryRunner : public Runner {
public:
    GoBinaryRunner(const Strings &command, Launcher &launcher)
        : program_(command[0]), words_(command.begin() + 1, command.end()), launcher_(launcher),
          directory_(launcher.workspace().directory /
                     launcher.workspace().options.text("go-binary-directory")) {
        Strings own;
        for (size_t i = 0; i < words_.size(); ++i) {
            const bool is_own = words_[i].starts_with("-test.") || words_[i].starts_with("--test.");
            const bool is_value = i > 0 && !words_[i].starts_with('-') &&
                                  words_[i - 1].starts_with("-test.") && !contains(words_[i - 1], "=");
            (is_own || is_value ? own : custom_).push_back(words_[i]);
        }
        const GoCommandLine line = parse_go_command_line(own);
        flags_ = line.flags;
        plumbing_ = Arguments(line.passthrough, "-test.testlogfile -test.gocoverdir");
        pinned_ = pin_go_shuffle(flags_);
    }

    Abilities abilities() const override {
        return {true, true, true, false, is_go_flag_on(flags_, "-failfast")};
    }

    Strings prepare() override { return go_outputs(flags_, directory_); }

    void describe(Gate &gate) override {
        GoQuery query = read_build_information();
        query.environment = launcher_.environment();
        if (!query.patterns.empty())
            gate.fingerprints().add_go_packages(query);
        // `go test` has just built it from these sources. Run by hand, it may be stale.
        const bool is_from_go_test = plumbing_.has("-test.paniconexit0");
        if (!is_from_go_test && contains(program_, "/"))
            gate.fingerprints().add_variant(
                "executable", hash_bytes(read_file(directory_ / program_, size_t{4} << 30)).hex());
        const bool has_default_timeout = is_from_go_test && flags_.value("-timeout") == "10m0s";
        gate.recorder().selection.common =
            go_selection(has_default_timeout ? flags_.without("-timeout") : flags_, custom_);
    }

    Execution execute(const Plan &plan) override {
        const bool is_original = plan.role == Role::original;
        Strings flags = flags_.words() + pinned_;
        const bool is_verbose = is_go_flag_on(flags_, "-v");
        if (!is_verbose)
            flags.emplace_back("-v");
        if (!is_original)
            flags = flags + go_rerun_flags(flags_, plan, original_, launcher_);
        for (std::string &flag : flags)
            flag.insert(1, "test.");
        const Arguments plumbing =
            is_original ? plumbing_ : plumbing_.without("-test.testlogfile -test.gocoverdir");

        ReadSettings settings = launcher_.read_settings();
        settings.package = package_;
        ReportReader reader(settings);
        Command command = launcher_.command(Strings{program_} + plumbing.words() + flags + custom_, plan);
        command.directory = directory_;
        QuietEcho echo(launcher_);
        LineSplitter lines([&](std::string_view line) { echo.line(line); });
        bool ends_line = true;
        const ExitStatus status = launcher_.run(command, [&](std::string_view bytes) {
            if (is_verbose)
                launcher_.show(bytes);
            else
                lines.feed(bytes);
            reader.feed(bytes);
            ends_line = bytes.ends_with('\n');
        });
        lines.finish();
        echo.finish();
        // With the line that `go test` would add, a crash is not mistaken for output that was cut off.
        if (status.was_observed() && !status.ok() && !package_.empty())
            reader.feed(fmt::format("{}FAIL\t{}\t0.000s\n", ends_line ? "" : "\n", package_));
        Execution execution{plan, reader.finish(), status};
        mark_go_namesakes(execution.report, flags_);
        if (is_original && !status.ok())
            original_ = execution.report;
        return execution;
    }

private:
    // The binary records its package and its build flags.
    GoQuery read_build_information() {
        GoQuery query;
        package_ = launcher_.workspace().options.text("package");
        std::string information;
        try {
            information = launcher_.ask({"go", "version", "-m", program_}).output;
        } catch (const Error &) {
            checkpoint(launcher_.cancel()); // a machine with no Go can still run the binary
        }
        for (std::string_view line : split(information, '\n')) {
            if (consume(line, "\tpath\t") && line.ends_with(".test") && package_.empty())
                package_ = line.substr(0, line.size() - 5);
            else if (consume(line, "\tbuild\t") &&
                     is_one_of(line.substr(0, line.find('=')), "-asan -msan -race -tags"))
                query.flags.emplace_back(line);
        }
        if (!package_.empty())
            query.patterns = {package_};
        return query;
    }

    std::string program_;
    Strings words_;
    Launcher &launcher_;
    Path directory_;
    Arguments flags_;
    Arguments plumbing_; // what `go test` tells the binary for its own purposes
    Strings custom_;     // the tests' own flags and arguments
    Strings pinned_;
    std::string package_;
    Report original_;
};

} // namespace

// Other tools name their tests *.test too, so one of Go's flags has to be there.
std::unique_ptr<Runner> go_binary_runner(const Strings &command, Launcher &launcher) {
    const bool has_go_flag =
        std::ranges::any_of(command, [](const std::string &word) { return word.starts_with("-test."); });
    const bool is_declared = !launcher.workspace().options.text("go-binary-directory").empty();
    if (!is_declared && (!command[0].ends_with(".test") || !has_go_flag))
        return nullptr;
    return std::make_unique<GoBinaryRunner>(command, launcher);
}

} // namespace tg
