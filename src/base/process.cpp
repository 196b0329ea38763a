#include "base/process.h"

#include <array>
#include <charconv>
#include <csignal>
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"

namespace tg {
namespace {

using namespace std::chrono_literals;

constexpr Duration poll_interval = 20ms;
constexpr Duration time_to_stop = 5s;
// After a command exits, a `tee` that it started may still be passing its output on.
constexpr Duration time_to_flush = 500ms;

struct Pipe {
    Fd read;
    Fd write;
};

Pipe make_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        fail_errno("create", "a pipe");
    return {Fd(ends[0]), Fd(ends[1])};
}

Strings child_environment(const Command &command, const std::string &marker) {
    Strings entries;
    for (char **entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (!command.environment.contains(std::string(text.substr(0, text.find('=')))))
            entries.emplace_back(text);
    }
    for (const auto &[name, value] : command.environment)
        if (value)
            entries.push_back(name + "=" + *value);
    if (!marker.empty())
        entries.push_back(marker);
    return entries;
}

std::vector<char *> c_strings(Strings &strings) {
    std::vector<char *> pointers;
    for (std::string &string : strings)
        pointers.push_back(string.data());
    pointers.push_back(nullptr);
    return pointers;
}

// A file rather than a pipe, so that a child that never reads it can block nobody.
Fd open_input(std::string_view input) {
    if (input.empty())
        return open_file("/dev/null", O_RDONLY);
    Fd file(memfd_create("input", MFD_CLOEXEC));
    if (!file)
        fail_errno("create", "a command's input");
    write_all(file.get(), input, "a command's input");
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

pid_t spawn(const Command &command, const std::string &marker, int output, int errors) {
    if (command.arguments.empty())
        fail(TG_ERROR_ARGUMENT, "no command was given");
    Strings arguments = command.arguments;
    Strings environment = child_environment(command, marker);
    const std::vector<char *> argv = c_strings(arguments);
    const std::vector<char *> envp = c_strings(environment);
    const Fd input = open_input(command.input);

    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
    if (cause == 0)
        cause = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (cause == 0)
        cause = posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (cause == 0 && !command.directory.empty())
        cause = posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
    pid_t pid = 0;
    if (cause == 0)
        cause = posix_spawnp(&pid, argv[0], &actions, &attributes, argv.data(), envp.data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (cause != 0)
        fail_errno("run", arguments[0], cause);
    return pid;
}

bool has_marker(pid_t pid, std::string_view marker) {
    try {
        return contains(read_file(fmt::format("/proc/{}/environ", pid)), marker);
    } catch (const std::exception &) {
        return false; // gone, or another user's
    }
}

// A descendant that calls setsid() leaves our group, but it keeps the marker in its environment.
bool kill_marked(std::string_view marker) {
    bool found = false;
    const std::unique_ptr<DIR, int (*)(DIR *)> processes(opendir("/proc"), closedir);
    while (const dirent *entry = processes ? readdir(processes.get()) : nullptr) {
        const std::string_view name = entry->d_name;
        pid_t pid = 0;
        std::from_chars(name.data(), name.data() + name.size(), pid);
        if (pid > 0 && has_marker(pid, marker))
            found |= kill(pid, SIGKILL) == 0;
    }
    return found;
}

class Child {
public:
    Child(const Command &command, const Supervision &supervision) : supervision_(supervision) {
        if (supervision.end_strays)
            marker_ = fmt::format("TRUEGREEN_CHILD_{}=1", random_digest().hex());
        Pipe output = make_pipe();
        Pipe errors = supervision.on_errors ? make_pipe() : Pipe{};
        pid_ = spawn(command, marker_, output.write.get(), (errors.write ? errors : output).write.get());
        exit_event_ = Fd(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
        streams_ = {std::move(output.read), std::move(errors.read)};
    }
    Child(const Child &) = delete;
    Child &operator=(const Child &) = delete;
    ~Child() {
        if (pid_ != 0)
            end_and_reap();
    }

    ExitStatus supervise() {
        while (is_running()) {
            stop_if_asked();
            pump(poll_interval);
        }
        exit_event_.close();
        const Instant flushed = now() + time_to_flush;
        while (has_open_stream() && now() < flushed)
            pump(poll_interval);
        if (supervision_.on_exit)
            supervision_.on_exit();
        const ExitStatus status = end_and_reap();
        // Bounded, because a stray that we could not end may go on writing.
        for (int reads = 0; reads < 64 && pump(0ms); ++reads) {
        }
        return stop_reason_ ? ExitStatus{*stop_reason_, status.code} : status;
    }

private:
    bool has_open_stream() const { return streams_[0] || streams_[1]; }

    // Leaves the child unreaped, so that its group's number cannot be reused before we signal it.
    bool is_running() const {
        siginfo_t info{};
        return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
    }

    void stop_if_asked() {
        const int requests = supervision_.cancel != nullptr ? supervision_.cancel->requests() : 0;
        if (stop_reason_) {
            if (requests > 1 || now() >= kill_time_)
                kill_group();
        } else if (requests > 0) {
            ask_to_stop(ExitStatus::Kind::cancelled, supervision_.cancel->signal());
        } else if (supervision_.deadline && now() >= *supervision_.deadline) {
            ask_to_stop(ExitStatus::Kind::out_of_time, SIGTERM);
        }
    }

    void ask_to_stop(ExitStatus::Kind reason, int signal) {
        stop_reason_ = reason;
        kill_time_ = now() + time_to_stop;
        kill(-pid_, signal);
        kill(-pid_, SIGCONT);
    }

    void kill_group() const {
        kill(-pid_, SIGKILL);
        if (is_running())
            kill(pid_, SIGKILL);
    }

    // Returns whether any output arrived.
    bool pump(Duration wait) {
        std::array<pollfd, 3> events{
            {{streams_[0].get(), POLLIN, 0}, {streams_[1].get(), POLLIN, 0}, {exit_event_.get(), POLLIN, 0}}};
        if (poll(events.data(), events.size(), static_cast<int>(wait.count())) <= 0)
            return false;
        bool arrived = false;
        for (size_t i = 0; i < streams_.size(); ++i) {
            if (events[i].revents == 0)
                continue;
            const ssize_t size = TEMP_FAILURE_RETRY(read(streams_[i].get(), buffer_.data(), buffer_.size()));
            if (size <= 0) {
                streams_[i].close();
                continue;
            }
            arrived = true;
            (i == 0 ? supervision_.on_output
                    : supervision_.on_errors)(std::string_view(buffer_.data(), size));
        }
        return arrived;
    }

    ExitStatus end_and_reap() {
        kill_group();
        for (int round = 0; round < 100 && !marker_.empty() && kill_marked(marker_); ++round)
            poll(nullptr, 0, 2);
        const pid_t pid = std::exchange(pid_, 0);
        int status = 0;
        if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid)
            return {ExitStatus::Kind::lost, 0};
        if (WIFSIGNALED(status))
            return {ExitStatus::Kind::signalled, WTERMSIG(status)};
        return {ExitStatus::Kind::exited, WEXITSTATUS(status)};
    }

    const Supervision &supervision_;
    std::string marker_;
    std::vector<char> buffer_ = std::vector<char>(size_t{64} << 10);
    pid_t pid_ = 0;
    Fd exit_event_;
    std::array<Fd, 2> streams_;
    std::optional<ExitStatus::Kind> stop_reason_;
    Instant kill_time_;
};

} // namespace

std::string environment_value(const char *name) {
    const char *value = getenv(name);
    return value != nullptr ? value : "";
}

std::string ExitStatus::describe() const {
    switch (kind) {
    case Kind::exited:
        return fmt::format("exited with status {}", code);
    case Kind::signalled:
        return fmt::format("was killed by signal {}", code);
    case Kind::out_of_time:
        return "ran out of time";
    case Kind::cancelled:
        return "was interrupted";
    case Kind::lost:
        break;
    }
    return "ended, but its exit status was lost (is SIGCHLD ignored?)";
}

ExitStatus run_process(const Command &command, const Supervision &supervision) {
    return Child(command, supervision).supervise();
}

Captured capture(const Command &command, Cancel *cancel) {
    Captured captured;
    captured.status =
        run_process(command, {.on_output = [&](std::string_view bytes) { captured.output += bytes; },
                              .on_errors = [&](std::string_view bytes) { captured.errors += bytes; },
                              .cancel = cancel});
    checkpoint(cancel);
    return captured;
}

} // namespace tg
