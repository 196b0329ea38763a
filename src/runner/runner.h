#pragma once

#include <memory>

#include "gate/gate.h"
#include "runner/arguments.h"
#include "runner/launcher.h"

namespace tg {

// Drives one kind of test command.
class Runner {
public:
    virtual ~Runner() = default;

    virtual Abilities abilities() const = 0;

    // Runs before the work tree is hashed. Gives the files that the command will write.
    virtual Strings prepare() { return {}; }
    // Adds what is known before the tests run to the fingerprints.
    virtual void describe(Gate &gate) = 0;
    // Adds what the original execution showed.
    virtual void learn(Gate & /*gate*/, const Report & /*original*/) {}
    // Finds out what `learn` would, without running a test.
    virtual void survey(Gate &gate) { learn(gate, {}); }

    // A second plan with the original role asks for packages to be run afresh, not from a cache.
    virtual Execution execute(const Plan &plan) = 0;

    // The packages that a failed original may have stopped before.
    virtual Strings unreached(Gate & /*gate*/, const Report & /*original*/) { return {}; }
};

// Each gives null unless `command` is its kind.
std::unique_ptr<Runner> go_runner(const Strings &command, Launcher &launcher);
std::unique_ptr<Runner> go_binary_runner(const Strings &command, Launcher &launcher);
std::unique_ptr<Runner> pytest_runner(const Strings &command, Launcher &launcher);
std::unique_ptr<Runner> cargo_runner(const Strings &command, Launcher &launcher);
std::unique_ptr<Runner> nextest_runner(const Strings &command, Launcher &launcher);
std::unique_ptr<Runner> ctest_runner(const Strings &command, Launcher &launcher);
std::unique_ptr<Runner> meson_runner(const Strings &command, Launcher &launcher);
// Takes any command.
std::unique_ptr<Runner> command_runner(const Strings &command, Launcher &launcher);

inline std::string program_name(const std::string &word) {
    return Path(word).filename();
}

// For a runner that starts a process for each test: with every test skipped, no status is left to explain.
inline Execution nothing_to_run(const Plan &plan) {
    return {plan, {}, {ExitStatus::Kind::exited, 0}};
}

} // namespace tg
