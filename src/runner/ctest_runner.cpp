#include <fmt/core.h>
#include <simdjson.h>

#include "runner/executables.h"
#include "runner/report_files.h"
#include "runner/runner.h"
#include "workspace/glob.h"

namespace tg {
namespace {

constexpr std::string_view selection_values =
    "-E -FA -FC -FS -I -L -LE -R --exclude-from-file --exclude-regex --fixture-exclude-any "
    "--fixture-exclude-cleanup "
    "--fixture-exclude-setup --label-exclude --label-regex --tests-from-file --tests-information "
    "--tests-regex";
constexpr std::string_view other_values =
    "-C -O -T --build-config --output-junit --output-log --preset --repeat "
    "--test-action --test-dir --timeout";

struct Listing {
    std::vector<TestId> tests;
    std::vector<Path> executables;
};

Listing read_listing(const std::string &json) {
    Listing listing;
    simdjson::dom::parser parser;
    simdjson::dom::array tests;
    if (parser.parse(json)["tests"].get(tests) != simdjson::SUCCESS)
        return listing;
    for (const simdjson::dom::element test : tests) {
        const std::string name(test["name"].get_string().value());
        listing.tests.push_back({name, name});
        Strings words;
        if (simdjson::dom::array command; test["command"].get(command) == simdjson::SUCCESS)
            for (const simdjson::dom::element word : command)
                words.emplace_back(word.get_string().value());
        std::ranges::move(files_in_command(words), std::back_inserter(listing.executables));
    }
    return listing;
}

// With a preset, only the executables show where the build is.
Path find_build_directory(const Path &given, std::vector<Path> executables) {
    executables.insert(executables.begin(), given / "CTestTestfile.cmake");
    for (const Path &start : executables)
        for (Path directory = start.parent_path(); directory.has_relative_path();
             directory = directory.parent_path())
            if (std::filesystem::exists(directory / "CMakeCache.txt"))
                return directory;
    return given;
}

class CtestRunner : public Runner {
public:
    CtestRunner(const Strings &command, Launcher &launcher)
        : program_(command[0]), arguments_({command.begin() + 1, command.end()},
                                           fmt::format("{} {}", selection_values, other_values)),
          launcher_(launcher),
          directory_((launcher.workspace().directory / arguments_.value("--test-dir")).lexically_normal()) {
        // CTest's own retries leave no trace of the failed attempts, so ours take their place.
        if (!arguments_.value("--repeat").starts_with("until-fail"))
            arguments_ = arguments_.without("--repeat");
        if (arguments_.has("--output-junit"))
            their_junit_ = (directory_ / arguments_.value("--output-junit")).lexically_normal();
    }

    Abilities abilities() const override {
        return {true, !arguments_.has("--schedule-random"), true, false, arguments_.has("--stop-on-failure")};
    }

    Strings prepare() override {
        selected_ = list(arguments_);
        Strings outputs{escape_glob((directory_ / "Testing").native()) + "/**"};
        for (const Path &file : {their_junit_, Path(arguments_.value("-O --output-log"))})
            if (!file.empty())
                outputs.push_back(escape_glob((launcher_.workspace().directory / file).native()));
        return outputs;
    }

    void describe(Gate &gate) override {
        gate.fingerprints().add_variant(
            "ctest options",
            shell_line(arguments_.only("-C --build-config --preset --timeout").normalised()));
        gate.fingerprints().add_executables(selected_.executables,
                                            find_build_directory(directory_, selected_.executables));
        gate.recorder().selection.common = name_selection(selected_.tests);
    }

    Execution execute(const Plan &plan) override {
        const bool is_original = plan.role == Role::original;
        const std::vector<TestId> wanted = executables_for(plan, selected_.tests);
        if (wanted.empty() && !is_original)
            return nothing_to_run(plan);
        const PreservedFiles preserved(
            is_original ? std::vector<Path>()
                        : expand_glob(escape_glob((directory_ / "Testing").native()) + "/**"),
            launcher_.scratch("logs"));
        const Path junit =
            is_original && !their_junit_.empty() ? their_junit_ : launcher_.scratch("junit.xml");
        const FreshFiles fresh({escape_glob(junit.native())});

        // CTest keeps little of a passing test's output, which is where cmocka names its cases.
        const Strings arguments =
            Strings{program_, "--test-output-size-passed", "300000"} +
            (is_original ? arguments_.without("--output-junit").words() : rerun_arguments(wanted)) +
            Strings{"--output-junit", junit};
        Command command = launcher_.command(arguments, plan);
        skip_cmocka_cases(command, plan, selected_.tests, launcher_);
        const ExitStatus status = launcher_.run(command);
        Report report = read_written_reports(fresh.all(), launcher_.read_settings());
        require_tests(report, wanted);
        return {plan, std::move(report), status};
    }

private:
    Listing list(const Arguments &arguments) const {
        const Arguments quiet =
            arguments.without("-O -Q -T -V -VV --extra-verbose --output-junit --output-log --quiet "
                              "--test-action --verbose");
        const std::string output =
            launcher_.ask(Strings{program_} + quiet.words() + Strings{"--show-only=json-v1"}).output;
        return read_listing(output.substr(std::min(output.find('{'), output.size())));
    }

    // By number, because a regular expression of many names outgrows what CTest can compile.
    Strings rerun_arguments(const std::vector<TestId> &wanted) {
        const Arguments kept =
            arguments_.without("-E -F -I -L -LE -O -R -U --exclude-from-file --exclude-regex --label-exclude "
                               "--label-regex --output-junit "
                               "--output-log --rerun-failed --stop-on-failure --tests-from-file "
                               "--tests-information --tests-regex --union");
        if (all_.empty())
            all_ = list(kept).tests;
        const std::set<TestId> chosen(wanted.begin(), wanted.end());
        std::string numbers = "0,0,0";
        for (size_t i = 0; i < all_.size(); ++i)
            if (chosen.contains(all_[i]))
                numbers += fmt::format(",{}", i + 1);
        const Path file = launcher_.scratch("tests.txt");
        replace_file(file, numbers + "\n");
        return kept.words() + Strings{"-I", file};
    }

    std::string program_;
    Arguments arguments_;
    Launcher &launcher_;
    Path directory_;
    Path their_junit_;
    Listing selected_;
    std::vector<TestId> all_;
};

} // namespace

// Scripts and build-and-test are programs of their own, not a list of tests.
std::unique_ptr<Runner> ctest_runner(const Strings &command, Launcher &launcher) {
    if (!is_one_of(program_name(command[0]), "ctest ctest3") ||
        Arguments(command, "").has("-D -S -SP --build-and-test --dashboard --script"))
        return nullptr;
    return std::make_unique<CtestRunner>(command, launcher);
}

} // namespace tg
