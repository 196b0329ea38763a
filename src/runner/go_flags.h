// The flags of `go test`, and of the binaries that it builds.
#pragma once

#include "runner/arguments.h"
#include "runner/launcher.h"

namespace tg {

struct GoCommandLine {
    Arguments flags; // Go's own, with "-test.run" and "--run" spelled "-run"
    Strings packages;
    Strings passthrough; // for the test binary, in order
};

// `words` are those after "go test", or after a test binary's name.
GoCommandLine parse_go_command_line(std::span<const std::string> words);

Arguments go_build_flags(const Arguments &flags);

bool is_go_flag_on(const Arguments &flags, std::string_view name);

// Picks the seed for `-shuffle=on` ourselves, so that a replay has the same order. Gives flags to add.
Strings pin_go_shuffle(const Arguments &flags);

// The flags that decide which tests run, and how.
std::string go_selection(const Arguments &flags, const Strings &passthrough);

// The files that the flags make the command write, as absolute paths.
Strings go_outputs(const Arguments &flags, const Path &directory);

// Flags to add, which make a command carry out `plan` and leave the original's files alone.
// `original` is the first execution's report.
Strings go_rerun_flags(const Arguments &flags, const Plan &plan, const Report &original, Launcher &launcher);

// A name also repeats for each value of -cpu, and for a namesake in the external test package. Those are no
// retries.
void mark_go_namesakes(Report &report, const Arguments &flags);

} // namespace tg
