#pragma once

#include "gate/history.h"
#include "results/reader.h"
#include "workspace/workspace.h"

namespace tg {

// Starts a runner's processes, and shows their output.
class Launcher {
public:
    // `environment` is what the user's command set with env(1).
    Launcher(const Workspace &workspace, Environment environment, Cancel *cancel);

    const Workspace &workspace() const { return workspace_; }
    const Environment &environment() const { return environment_; }
    Cancel *cancel() const { return cancel_; }
    std::string variable(const std::string &name) const;
    // `first` before the variable's present value, as for a search path.
    std::string prepended(const std::string &first, const std::string &name) const;
    ReadSettings read_settings() const;

    // A path that nothing has used, in a directory that is removed after the run.
    Path scratch(std::string_view name);

    // For any but the first execution, coverage data is sent to scratch files.
    Command command(Strings arguments, const Plan &plan);

    // Standard error joins the output unless it has a sink of its own.
    ExitStatus run(const Command &command, const ByteSink &on_output, const ByteSink &on_errors = {});
    // Runs a command whose output is only shown.
    ExitStatus run(const Command &command);
    // Asks a tool a question.
    Captured ask(Strings arguments) const;

    void show(std::string_view text);

    Strings wrapper; // goes before each command, as `timeout 60` does
    std::optional<Instant> deadline;
    // For the state guard: a variable to set, and a call once a command has exited and before its strays end.
    std::string marker;
    std::function<void()> on_exit;

private:
    const Workspace &workspace_;
    Environment environment_;
    Cancel *cancel_;
    int stream_fd_;
    std::optional<TempDirectory> scratch_;
    size_t scratch_count_ = 0;
};

// Hands on whole lines, with their newlines. A very long line comes in pieces.
class LineSplitter {
public:
    explicit LineSplitter(ByteSink on_line) : on_line_(std::move(on_line)) {}
    void feed(std::string_view bytes);
    void finish();

private:
    ByteSink on_line_;
    std::string partial_;
};

} // namespace tg
