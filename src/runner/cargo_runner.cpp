#include "runner/cargo_command.h"

namespace tg {
namespace {

constexpr std::string_view target_options =
    "--all-targets --bench --benches --bin --bins --doc --example --examples --lib --test --tests";

// rustdoc splits its arguments at spaces, so one word of "src/lib.rs - item (line 3)" has to do. It may match
// other doc-tests too, which is harmless: each has a process of its own, so none can hide another.
std::string doc_filter(const std::string &name) {
    const std::vector<std::string_view> words = split(name, ' ');
    return std::string(words.size() > 4 ? words[2] : words.back());
}

class CargoRunner : public Runner {
public:
    CargoRunner(CargoCommand cargo, Launcher &launcher) : cargo_(std::move(cargo)), launcher_(launcher) {
        // Quiet output names neither binaries nor tests.
        cargo_.options = cargo_.options.without("-q --message-format --no-fail-fast --quiet");
        cargo_.harness = cargo_.harness.without("-q --format --quiet");
    }

    Abilities abilities() const override { return {true, !cargo_.harness.has("--shuffle"), true, true}; }

    Strings prepare() override {
        cargo_.ensure_lock_file(launcher_);
        return {};
    }

    void describe(Gate &gate) override {
        cargo_.add_variant(gate.fingerprints(), launcher_);
        const Arguments harness =
            cargo_.harness.without("--color --logfile --no-capture --nocapture --show-output");
        gate.recorder().selection.common =
            shell_line(cargo_.options.only("").normalised() + harness.normalised());
    }

    Execution execute(const Plan &plan) override {
        ReportReader reader(launcher_.read_settings());
        LineSplitter lines([&](std::string_view line) {
            reader.feed(line);
            if (!line.starts_with(R"({"reason":")"))
                launcher_.show(line);
        });
        const ExitStatus status = launcher_.run(launcher_.command(arguments_for(plan), plan),
                                                [&](std::string_view bytes) { lines.feed(bytes); });
        lines.finish();
        Execution execution{plan, reader.finish(), status};
        if (plan.role == Role::original)
            targets_ = execution.report.cargo_targets;
        for (const Problem &problem : execution.report.problems)
            unfinished_.insert(problem.package);
        return execution;
    }

private:
    // Cargo's JSON messages say which package each binary belongs to.
    Strings command_line(const Strings &options, const Strings &harness) const {
        return cargo_.cargo + cargo_.subcommand +
               Strings{"--no-fail-fast", "--message-format=json-render-diagnostics",
                       "--config=term.quiet=false"} +
               options + (harness.empty() ? Strings() : Strings{"--"} + harness);
    }

    Strings arguments_for(const Plan &plan) const {
        if (plan.role == Role::original)
            return command_line(cargo_.options.words(), cargo_.harness.words());
        const Arguments harness = cargo_.harness.without("--logfile");
        const auto target =
            std::ranges::find(targets_, plan.packages.size() == 1 ? plan.packages[0] : "", &CargoTarget::id);
        if (target == targets_.end())
            return command_line(cargo_.options.words(), harness.words());

        // The choice of packages stays, because another would build them with other features.
        const Strings chosen = target->kind == "lib" || target->kind == "doc"
                                   ? Strings{"--" + target->kind}
                                   : Strings{"--" + target->kind, target->name};
        const Arguments options = cargo_.options.without(target_options);
        const Strings names = names_in(plan, *target);
        if (names.empty())
            return command_line(options.words() + chosen, harness.words());

        const Strings unfiltered = options.without("").words() + chosen;
        const Strings switches = harness.without(" --exact --skip").words();
        const Strings exact = target->kind == "doc" ? Strings() : Strings{"--exact"};
        if (plan.role == Role::alone)
            return command_line(unfiltered, switches + exact + names);
        Strings skips;
        for (const std::string &name : names)
            skips = skips + Strings{"--skip", name};
        // --exact keeps a skip from taking longer names with it, but it would change the user's own filters.
        if (exact.empty() || harness.has("--exact") || !(options.has("") || harness.has(" --skip")))
            return command_line(options.words() + chosen,
                                harness.words() + (harness.has("--exact") ? Strings() : exact) + skips);
        return command_line(unfiltered,
                            switches + exact + skips + list_tests(options.words() + chosen, harness.words()));
    }

    // `--lib` runs every selected package's library, so their excused tests are skipped too. But a namesake
    // of theirs in this target may only be skipped if it has been seen to run.
    Strings names_in(const Plan &plan, const CargoTarget &target) const {
        Strings names;
        for (const TestId &test : plan.tests) {
            const auto owner = std::ranges::find(targets_, test.package, &CargoTarget::id);
            if (owner != targets_.end() && (owner->id == target.id || !unfinished_.contains(target.id)) &&
                owner->kind == target.kind &&
                (target.kind == "lib" || target.kind == "doc" || owner->name == target.name))
                names.push_back(target.kind == "doc" ? doc_filter(test.name) : test.name);
        }
        return names;
    }

    // If the listing fails, no filter is left and more tests run, which can only be stricter.
    Strings list_tests(const Strings &options, const Strings &harness) const {
        const std::string listing = launcher_.ask(command_line(options, harness + Strings{"--list"})).output;
        Strings names;
        for (const std::string_view line : split(listing, '\n'))
            if (line.ends_with(": test") || line.ends_with(": benchmark"))
                names.emplace_back(line.substr(0, line.rfind(": ")));
        return names;
    }

    CargoCommand cargo_;
    Launcher &launcher_;
    std::vector<CargoTarget> targets_;
    std::set<std::string> unfinished_;
};

} // namespace

std::unique_ptr<Runner> cargo_runner(const Strings &command, Launcher &launcher) {
    std::optional<CargoCommand> cargo = CargoCommand::parse(command, {"test t"}, "");
    return cargo ? std::make_unique<CargoRunner>(std::move(*cargo), launcher) : nullptr;
}

} // namespace tg
