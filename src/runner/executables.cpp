#include "runner/executables.h"

#include "runner/embedded.h"

namespace tg {

std::vector<TestId> executables_for(const Plan &plan, const std::vector<TestId> &selected) {
    std::vector<TestId> tests;
    std::ranges::copy_if(selected, std::back_inserter(tests), [&](const TestId &test) {
        return plan.tests.contains(test) == (plan.role == Role::alone);
    });
    return tests;
}

void skip_cmocka_cases(Command &command, const Plan &plan, const std::vector<TestId> &selected,
                       Launcher &launcher) {
    Strings cases;
    for (const TestId &skipped : plan.tests)
        for (const TestId &test : selected)
            if (plan.role == Role::confirm && skipped.package == test.package &&
                skipped.name.starts_with(test.name + "/"))
                cases.push_back(skipped.name.substr(test.name.size() + 1));
    if (cases.empty())
        return;
    const Path library = launcher.scratch("cmocka-skip.so");
    replace_file(library, cmocka_skip_file(), 0700);
    command.environment["TRUEGREEN_SKIP_CASES"] = join(cases, "\n");
    command.environment["LD_PRELOAD"] = launcher.prepended(library, "LD_PRELOAD");
    command.environment["ASAN_OPTIONS"] = launcher.prepended("verify_asan_link_order=0", "ASAN_OPTIONS");
}

void require_tests(Report &report, const std::vector<TestId> &wanted) {
    std::set<std::string_view> reported;
    for (const Test &test : report.tests)
        reported.insert(test.name);
    Strings missing;
    for (const TestId &test : wanted)
        if (!reported.contains(test.name))
            missing.push_back(test.name);
    const bool has_failure =
        std::ranges::any_of(report.tests, [](const Test &test) { return is_failure(test.outcome()); });
    if (!missing.empty())
        report.problems.push_back({has_failure ? Problem::Kind::cut_short : Problem::Kind::incomplete, "",
                                   "the run stopped before " + abridge(missing)});
}

std::vector<Path> files_in_command(const Strings &words) {
    std::vector<Path> files;
    for (const std::string &word : words) {
        std::error_code missing;
        const auto status = std::filesystem::status(word, missing);
        const bool is_executable =
            (status.permissions() & std::filesystem::perms::owner_exec) != std::filesystem::perms::none;
        if (word.starts_with('/') && std::filesystem::is_regular_file(status) && is_executable)
            files.emplace_back(word);
    }
    return files;
}

} // namespace tg
