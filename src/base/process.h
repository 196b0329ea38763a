#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/cancel.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

namespace tg {

// Empty if the variable is not set.
std::string environment_value(const char *name);

// Changes to this process's environment; nullopt removes a variable.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Command {
    Strings arguments;
    Path directory{};
    Environment environment{};
    std::string input{}; // all of its standard input
};

struct ExitStatus {
    enum class Kind { exited, signalled, out_of_time, cancelled, lost };
    Kind kind = Kind::lost;
    int code = 0; // the exit code, or the signal

    bool ok() const { return kind == Kind::exited && code == 0; }
    // Whether we saw the command come to its own end, or to the deadline.
    bool was_observed() const { return kind != Kind::cancelled && kind != Kind::lost; }
    // "exited with status 1"
    std::string describe() const;
};

struct Supervision {
    ByteSink on_output;
    ByteSink on_errors{}; // if empty, standard error joins standard output, in order
    Cancel *cancel = nullptr;
    std::optional<Instant> deadline{};
    // Also end the descendants that left the process group. It costs a scan of /proc.
    bool end_strays = false;
    // Called once the command has exited, while whatever it left behind still runs.
    std::function<void()> on_exit{};
};

// Runs a command in its own process group, and ends that group afterwards.
// Throws TG_ERROR_NOT_FOUND if there is no such program.
ExitStatus run_process(const Command &command, const Supervision &supervision);

struct Captured {
    ExitStatus status;
    std::string output;
    std::string errors;
};

// For tools that answer a question. Throws if cancelled.
Captured capture(const Command &command, Cancel *cancel = nullptr);

} // namespace tg
