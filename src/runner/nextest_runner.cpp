#include <fmt/core.h>

#include "base/json.h"
#include "runner/cargo_command.h"
#include "runner/report_files.h"
#include "workspace/glob.h"

namespace tg {
namespace {

constexpr std::string_view nextest_values =
    "-E -P --archive-file --build-jobs --cargo-message-format --config-file --failure-output --filter-expr "
    "--filterset --final-status-level --max-fail --no-tests --partition --retries --run-ignored "
    "--show-progress "
    "--status-level --success-output --test-threads --tool-config-file --workspace-remap";
constexpr std::string_view filter_options = "-E --filter-expr --filterset";

std::string equals(std::string_view name) {
    std::string matcher = "=";
    for (const char c : name) {
        if (contains("\\),", {&c, 1}))
            matcher += '\\';
        matcher += c;
    }
    return matcher;
}

std::string any_of(const Strings &filters) {
    return filters.empty() ? "none()" : "(" + join(filters, ") or (") + ")";
}

std::string filter_for(const std::set<TestId> &tests) {
    Strings filters;
    for (const TestId &test : tests)
        filters.push_back(fmt::format("binary_id({}) and test({})", equals(test.package), equals(test.name)));
    return any_of(filters);
}

class NextestRunner : public Runner {
public:
    NextestRunner(CargoCommand cargo, Launcher &launcher) : cargo_(std::move(cargo)), launcher_(launcher) {
        profile_ = cargo_.options.value("-P --profile");
        if (profile_.empty())
            profile_ = launcher.variable("NEXTEST_PROFILE");
        if (profile_.empty())
            profile_ = "default";
    }

    Abilities abilities() const override { return {true, true, true, true}; }

    Strings prepare() override {
        cargo_.ensure_lock_file(launcher_);
        const std::string manifest =
            launcher_
                .ask(cargo_.cargo + Strings{"locate-project", "--workspace", "--message-format=plain"} +
                     cargo_.options.only("--manifest-path").words())
                .output;
        const Path store =
            launcher_.workspace().directory / Path(trim(manifest)).parent_path() / "target/nextest";
        globs_ = launcher_.workspace().options.list("report") +
                 Strings{escape_glob((store / profile_).native()) + "/**"};
        return globs_;
    }

    void describe(Gate &gate) override {
        cargo_.add_variant(gate.fingerprints(), launcher_);
        gate.fingerprints().add_variant("nextest profile", profile_);
        const Arguments chosen = cargo_.options.only(
            fmt::format(" {} --ignore-default-filter --partition --run-ignored", filter_options));
        gate.recorder().selection.common = shell_line(chosen.normalised() + cargo_.harness.normalised());
    }

    Execution execute(const Plan &plan) override {
        // The project's own settings outrank ours, and may send the report to nextest's store instead.
        const Path junit = launcher_.scratch("junit.xml");
        const Path settings = launcher_.scratch("nextest.toml");
        replace_file(settings, fmt::format("[profile.{}.junit]\npath = {}\n", Json::text(profile_).dump(),
                                           Json::text(junit.native()).dump()));
        const PreservedFiles preserved(their_reports_, launcher_.scratch("reports"));
        const FreshFiles fresh(globs_);

        // Its report does not show what stopping early left out, so it never stops early.
        Strings arguments =
            cargo_.cargo + cargo_.subcommand +
            Strings{"--no-fail-fast", "--tool-config-file", "truegreen:" + settings.native()} +
            options_for(plan).without("--fail-fast --ff --max-fail --nff --no-fail-fast").words();
        if (const Strings harness = cargo_.harness.words(); !harness.empty())
            arguments = arguments + Strings{"--"} + harness;
        const ExitStatus status = launcher_.run(launcher_.command(arguments, plan));

        const std::vector<Path> files = std::filesystem::exists(junit) ? std::vector{junit} : fresh.all();
        Report report = read_written_reports(files, launcher_.read_settings());
        if (plan.role == Role::original) {
            their_reports_ = fresh.all();
            for (const Test &test : report.tests)
                selected_.insert({test.package, test.name});
        }
        return {plan, std::move(report), status};
    }

private:
    Arguments options_for(const Plan &plan) const {
        if (plan.packages.empty() && plan.tests.empty())
            return cargo_.options;
        Strings filters;
        if (plan.role == Role::alone)
            filters.push_back(filter_for(plan.tests));
        else if (!plan.tests.empty())
            filters.push_back(fmt::format("not ({})", filter_for(plan.tests)));
        Strings binaries;
        for (const std::string &package : plan.packages)
            binaries.push_back(fmt::format("binary_id({})", equals(package)));
        if (!binaries.empty())
            filters.push_back(any_of(binaries));
        if (cargo_.options.has(filter_options))
            filters.push_back(any_of(cargo_.options.values(filter_options)));
        // A partition is taken after filtering, so ours would move tests between partitions.
        if (cargo_.options.has("--partition") && plan.role != Role::alone) {
            std::set<TestId> ours = selected_;
            std::erase_if(ours, [&](const TestId &test) { return !plan.covers(test.package); });
            filters.push_back(filter_for(ours));
        }
        const Arguments kept =
            cargo_.options.without(fmt::format("{} --no-tests --partition", filter_options));
        return {kept.words() + Strings{"--no-tests=pass", "--filterset=(" + join(filters, ") and (") + ")"},
                nextest_values};
    }

    CargoCommand cargo_;
    Launcher &launcher_;
    std::string profile_;
    Strings globs_;
    std::vector<Path> their_reports_;
    std::set<TestId> selected_;
};

} // namespace

std::unique_ptr<Runner> nextest_runner(const Strings &command, Launcher &launcher) {
    std::optional<CargoCommand> cargo = CargoCommand::parse(command, {"nextest", "run r"}, nextest_values);
    return cargo ? std::make_unique<NextestRunner>(std::move(*cargo), launcher) : nullptr;
}

} // namespace tg
