#include "base/error.h"
#include "base/json.h"
#include "results/pytest_events.h"
#include "runner/embedded.h"
#include "runner/runner.h"

namespace tg {
namespace {

class PytestRunner : public Runner {
public:
    PytestRunner(Strings program, Strings arguments, Launcher &launcher)
        : program_(std::move(program)), arguments_(std::move(arguments)), launcher_(launcher) {}

    Abilities abilities() const override { return {true, true, true, false, first_.stopped_early}; }

    // Only the interpreter that really runs can say what it is.
    void describe(Gate & /*gate*/) override {}

    void learn(Gate &gate, const Report &original) override { gate.learn_conditions(original); }

    void survey(Gate &gate) override {
        arguments_.insert(arguments_.begin(), "--collect-only");
        learn(gate, execute({}).report);
    }

    Execution execute(const Plan &plan) override {
        if (Arguments(program_, "-W -X").has("-E -I -Im") && program_name(program_[0]).starts_with("py"))
            fail(TG_ERROR_ARGUMENT, "python's -I and -E keep truegreen from observing pytest; drop that "
                                    "flag, or use pytest --truegreen");
        const Path directory = launcher_.scratch("pytest");
        const Path events = directory / "events.jsonl";
        make_directories(directory);
        replace_file(directory / "truegreen_probe.py", pytest_probe_file());
        replace_file(directory / "truegreen-plan.json", instructions(plan, events));

        // Workers would only slow a single test down.
        const bool goes_serial = plan.role == Role::alone && first_.is_distributed;
        const auto dashes = std::ranges::find(arguments_, "--");
        Command command = launcher_.command(
            program_ + Strings{"-p", "truegreen_probe"} + Strings(arguments_.begin(), dashes) +
                (goes_serial ? Strings{"-n0"} : Strings()) + Strings(dashes, arguments_.end()),
            plan);
        command.environment["PYTHONPATH"] = launcher_.prepended(directory, "PYTHONPATH");
        const ExitStatus status = launcher_.run(command);

        PytestSession session =
            read_pytest_events(read_file_if_present(events, size_t{4} << 30).value_or(""));
        if (plan.role == Role::original)
            first_ = session.selection;
        return {plan, std::move(session.report), status};
    }

private:
    std::string instructions(const Plan &plan, const Path &events) const {
        Strings order;
        Strings skip;
        for (const std::string &id : first_.node_ids) {
            const bool is_named = plan.tests.contains(pytest_identity(id));
            if (is_named || plan.role != Role::alone)
                order.push_back(id);
            if (is_named && plan.role == Role::confirm)
                skip.push_back(id);
        }
        Json document = Json::object();
        document.set("events", events.native()).set("rerun", Json::boolean(plan.role != Role::original));
        document.set("order", Json::texts(order)).set("skip", Json::texts(skip)).set("seed", first_.seed);
        return document.dump();
    }

    Strings program_; // up to and including the word that names pytest
    Strings arguments_;
    Launcher &launcher_;
    PytestSelection first_;
};

// These pass their environment on, and leave the rest of the line to pytest.
bool is_wrapper(const Strings &command) {
    const std::string name = program_name(command[0]);
    return name.starts_with("python") || name.starts_with("pypy") ||
           is_one_of(name, "coverage hatch pdm pipenv pixi poetry uv uvx");
}

} // namespace

std::unique_ptr<Runner> pytest_runner(const Strings &command, Launcher &launcher) {
    for (auto word = command.begin(); word != command.end(); ++word) {
        const bool is_dependency = word != command.begin() && word[-1].starts_with("--with");
        if (is_one_of(program_name(*word), "pytest py.test pytest-3 py.test-3 -mpytest") && !is_dependency)
            return std::make_unique<PytestRunner>(Strings(command.begin(), word + 1),
                                                  Strings(word + 1, command.end()), launcher);
        // A script's own arguments are not ours to read.
        if (!is_wrapper(command) || word->ends_with(".py") || *word == "-c")
            break;
    }
    return nullptr;
}

} // namespace tg
