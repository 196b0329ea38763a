// What CTest and Meson share: each test is an executable, which may hold cmocka cases.
#pragma once

#include "runner/launcher.h"

namespace tg {

// Those of `selected` that `plan` runs.
std::vector<TestId> executables_for(const Plan &plan, const std::vector<TestId> &selected);

// Makes `command` skip the cases inside executables that a confirming plan names.
void skip_cmocka_cases(Command &command, const Plan &plan, const std::vector<TestId> &selected,
                       Launcher &launcher);

// Adds a problem if the report lacks any of `wanted`.
void require_tests(Report &report, const std::vector<TestId> &wanted);

// The words of a test's command that name files: its program, and the scripts or programs that that runs.
std::vector<Path> files_in_command(const Strings &words);

} // namespace tg
