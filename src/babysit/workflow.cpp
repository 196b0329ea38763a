#include "babysit/workflow.h"

#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

#include "babysit/babysitter.h"
#include "babysit/wording.h"
#include "base/process.h"
#include "forge/open.h"
#include "net/rest.h"
#include "workspace/workspace.h"

namespace tg::babysit {
namespace {

using namespace std::chrono_literals;

constexpr size_t largest_state = size_t{16} << 20;
constexpr size_t longest_held_output = size_t{64} << 10;
constexpr int first_contact_attempts = 3;

// The lock is a file of its own, because each save replaces the state file.
class StateFile {
public:
    StateFile(Path path, bool read_only) : path_(std::move(path)) {
        if (path_.empty())
            return;
        if (!read_only) {
            make_directories(path_.parent_path());
            const Path lock = std::filesystem::weakly_canonical(path_).native() + ".lock";
            lock_ = open_file(lock, O_RDWR | O_CREAT, 0600);
            if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
                if (errno == EWOULDBLOCK)
                    fail(TG_ERROR_IO, "another babysitter holds the lock on {}", path_.native());
                fail_errno("lock", lock.native());
            }
        }
        content_ = read_file_if_present(path_, largest_state).value_or("");
    }

    const Path &path() const { return path_; }
    const std::string &content() const { return content_; }

    void save(const Task &task) {
        if (std::string document = lock_ ? encode_task(task) : content_; document != content_) {
            replace_file(path_, document, 0600);
            content_ = std::move(document);
        }
    }

private:
    Path path_;
    Fd lock_;
    std::string content_;
};

// Progress and the fixer's output, with the token masked.
class Narrator {
public:
    Narrator(int fd, std::string token) : fd_(fd), token_(std::move(token)) {}

    void pass_on(std::string_view bytes) {
        // The token may be cut across two reads, so the end of an unfinished line is held back.
        held_ = net::mask_secret(held_.append(bytes), token_);
        const size_t ready = held_.size() > longest_held_output + token_.size() ? held_.size() - token_.size()
                                                                                : held_.rfind('\n') + 1;
        try {
            if (fd_ != 0 && ready != 0)
                write_all(fd_, std::string_view(held_).substr(0, ready), "the progress");
        } catch (const Error &) {
            fd_ = 0; // a closed pipe is no reason to abandon a pull request
        }
        held_.erase(0, ready);
    }

    void tell(const Task &task) {
        std::string line = fmt::format("truegreen: {}{}{}\n", phase_name(task.phase),
                                       task.detail.empty() ? "" : ": ", printable(task.detail));
        if (line != last_line_)
            pass_on((held_.empty() ? "" : "\n") + (last_line_ = std::move(line)));
    }

private:
    int fd_;
    std::string token_;
    std::string held_;
    std::string last_line_;
};

Command fixer_command(const Babysitter &babysitter, const std::string &token) {
    const Task &task = babysitter.task;
    Command command{{"/bin/sh", "-c", babysitter.options.text("implement")},
                    babysitter.options.text("directory")};
    command.input = babysitter.prompt;
    for (const std::string &name : forge::token_variables())
        command.environment[name] = std::nullopt;
    for (char **entry = environ; entry != nullptr && *entry != nullptr; ++entry)
        if (const std::string text = *entry;
            text.ends_with("=" + token) || net::mask_secret(text, token) != text)
            command.environment[text.substr(0, text.find('='))] = std::nullopt;
    command.environment["TRUEGREEN_BRANCH"] = task.branch;
    command.environment["TRUEGREEN_BASE"] = task.base;
    command.environment["TRUEGREEN_ITERATION"] = std::to_string(task.iterations);
    return command;
}

void run_fixer(Babysitter &babysitter, const std::string &token, Narrator &narrator, Cancel *cancel) {
    const ExitStatus status =
        run_process(fixer_command(babysitter, token),
                    {.on_output = [&](std::string_view bytes) { narrator.pass_on(bytes); },
                     .cancel = cancel,
                     .deadline = now() + babysitter.options.duration("implement-timeout")});
    checkpoint(cancel);
    babysitter.task = record_fixer(babysitter.task, status.ok() ? "" : status.describe(), babysitter.policy,
                                   current_moment());
}

void pause(Duration time, Cancel *cancel) {
    for (const Instant end = now() + time; checkpoint(cancel), now() < end;)
        std::this_thread::sleep_until(std::min(end, now() + 100ms));
}

// A forge that never answered is more likely a wrong address than an outage.
Progress first_step(Babysitter &babysitter, Forge &forge, Cancel *cancel) {
    const Task before = babysitter.task;
    for (int attempt = 1;; ++attempt) {
        Progress progress = step(babysitter, forge, current_moment());
        if (progress.silence.empty())
            return progress;
        if (attempt == first_contact_attempts)
            throw Error(TG_ERROR_IO, progress.silence);
        babysitter.task = before;
        pause(250ms, cancel);
    }
}

Findings rehearse(Babysitter &babysitter, Forge &forge, Cancel *cancel) {
    babysitter.dry_run = true;
    babysitter.policy.settle = 0ms;
    Strings actions;
    for (Progress progress = first_step(babysitter, forge, cancel);;
         progress = step(babysitter, forge, current_moment())) {
        const bool is_stuck = !babysitter.withheld.empty() && babysitter.task.outbox.empty();
        if (is_stuck)
            actions.push_back(babysitter.withheld);
        for (const Action &action : std::exchange(babysitter.task.outbox, {}))
            actions.push_back(describe_action(action, babysitter.task));
        if (progress.needs_fixer)
            actions.push_back(with_cause("run the fixer on " + babysitter.task.branch, babysitter.task));
        babysitter.withheld.clear();
        if (is_stuck || progress.needs_fixer || progress.wait > 0ms || babysitter.task.has_ended())
            break;
    }
    babysitter.withheld = join(actions, ", then ");
    return findings_of(babysitter);
}

} // namespace

Findings run_workflow(const Options &options, Cancel *cancel) {
    const std::unique_ptr<Forge> forge = forge::open_forge(options);
    forge->watch(cancel);
    if (options.integer("pr") == 0 && options.integer("issue") == 0)
        fail(TG_ERROR_ARGUMENT, "one of the options 'pr' and 'issue' is required");
    const Options settled = open_workspace(options).options;
    StateFile state(settled.text("state-file"), options.flag("dry-run"));
    Babysitter babysitter = open_babysitter(options, state.content(), state.path().native());
    babysitter.policy.has_fixer = !options.text("implement").empty();
    if (options.flag("resume"))
        babysitter.task = resume(babysitter.task, babysitter.policy, current_moment());
    if (options.flag("dry-run"))
        return rehearse(babysitter, *forge, cancel);

    const std::string token = forge::find_token(options).value;
    Narrator narrator(static_cast<int>(options.integer("stream-fd")), token);
    for (Progress progress = first_step(babysitter, *forge, cancel);;
         progress = step(babysitter, *forge, current_moment())) {
        state.save(babysitter.task);
        narrator.tell(babysitter.task);
        if (const std::string file = settled.text("metrics"); !file.empty())
            replace_file(file, prometheus_text(babysitter.task.counters));
        if (progress.needs_fixer) {
            run_fixer(babysitter, token, narrator, cancel);
            state.save(babysitter.task);
        } else if (babysitter.task.is_finished() || (options.flag("once") && progress.wait > 0ms)) {
            return findings_of(babysitter);
        }
        pause(progress.wait, cancel);
    }
}

} // namespace tg::babysit
