#include "runner/launcher.h"

#include <climits>

#include "base/error.h"

namespace tg {

Launcher::Launcher(const Workspace &workspace, Environment environment, Cancel *cancel)
    : workspace_(workspace), environment_(std::move(environment)), cancel_(cancel),
      stream_fd_(static_cast<int>(std::min<int64_t>(workspace.options.integer("stream-fd"), INT_MAX))) {}

std::string Launcher::variable(const std::string &name) const {
    const auto found = environment_.find(name);
    return found != environment_.end() ? found->second.value_or("") : environment_value(name.c_str());
}

std::string Launcher::prepended(const std::string &first, const std::string &name) const {
    const std::string rest = variable(name);
    return rest.empty() ? first : first + ":" + rest;
}

ReadSettings Launcher::read_settings() const {
    return {.package = workspace_.options.text("package"), .directory = workspace_.directory};
}

Path Launcher::scratch(std::string_view name) {
    if (!scratch_)
        scratch_.emplace();
    return scratch_->path() / fmt::format("{}-{}", ++scratch_count_, name);
}

Command Launcher::command(Strings arguments, const Plan &plan) {
    arguments.insert(arguments.begin(), wrapper.begin(), wrapper.end());
    Command command{std::move(arguments), workspace_.directory, environment_};
    if (plan.role != Role::original) {
        const Path coverage = scratch("coverage");
        make_directories(coverage);
        command.environment["COVERAGE_FILE"] = coverage / "python";
        command.environment["GCOV_PREFIX"] = coverage;
        command.environment["LLVM_PROFILE_FILE"] = coverage / "%p.profraw";
        if (!variable("GOCOVERDIR").empty())
            command.environment["GOCOVERDIR"] = coverage;
    }
    return command;
}

ExitStatus Launcher::run(const Command &command, const ByteSink &on_output, const ByteSink &on_errors) {
    const auto counted = [&](std::string_view bytes) {
        if (cancel_ != nullptr)
            cancel_->add_progress(bytes.size());
        on_output(bytes);
    };
    Command marked = command;
    if (!marker.empty())
        marked.environment[marker] = "1";
    return run_process(marked, {counted, on_errors, cancel_, deadline, true, on_exit});
}

ExitStatus Launcher::run(const Command &command) {
    return run(command, [&](std::string_view bytes) { show(bytes); });
}

Captured Launcher::ask(Strings arguments) const {
    return capture({std::move(arguments), workspace_.directory, environment_}, cancel_);
}

void Launcher::show(std::string_view text) {
    try {
        if (stream_fd_ > 0)
            write_all(stream_fd_, text, "the runner's output");
    } catch (const Error &) {
        stream_fd_ = 0; // nobody is reading, but the verdict is still wanted
    }
}

void LineSplitter::feed(std::string_view bytes) {
    constexpr size_t longest_line = size_t{4} << 20;
    for (size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
        partial_ += bytes.substr(0, end + 1);
        bytes.remove_prefix(end + 1);
        finish();
    }
    partial_ += bytes;
    if (partial_.size() > longest_line)
        finish();
}

void LineSplitter::finish() {
    if (!partial_.empty())
        on_line_(partial_);
    partial_.clear();
}

} // namespace tg
