// Seeded lifecycles with faults and crashes, through the real driver.
#include "simulated_forge.h"

#include "scratch.h"

using namespace simulation;

namespace {

const Policy policy{false, true, 3, 0, 60s, 5min, 2min, 60s, "squash"};
uint32_t lifecycles = 5000;

// What went wrong, or else how the task ended.
std::string live(uint32_t seed, const Policy &followed, bool checks_sha = true) {
    SimulatedForge forge(seed);
    forge.checks_sha = checks_sha;
    forge.push("work");
    const int64_t pull = forge.chance(50) ? forge.add_pull("work", forge.chance(2) ? "person" : "bot") : 0;
    Babysitter babysitter{start_task(pull, {9, true}, followed, forge.now), followed};
    Task stored = babysitter.task;
    int64_t asked = 0;
    for (int steps = 0; !stored.is_finished(); ++steps) {
        if (steps == 2000)
            return "wrong: it never ended";
        try {
            const Progress progress = step(babysitter, forge, forge.now);
            if (forge.chance(1))
                throw Crash();
            asked += progress.needs_fixer && stored.fixer == Fixer::idle ? 1 : 0;
            stored = babysitter.task;
            forge.now += progress.wait;
            if (!progress.needs_fixer)
                continue;
            if (forge.chance(85))
                forge.push(stored.branch);
            if (forge.chance(10))
                throw Crash();
            stored = babysitter.task =
                record_fixer(stored, forge.chance(5) ? "failed" : "", followed, forge.now);
        } catch (const Crash &) {
            babysitter.task = decode_task(encode_task(stored), "the state");
        }
    }
    if (!forge.violation.empty())
        return "wrong: " + forge.violation;
    if (stored.iterations > followed.max_iterations ||
        stored.iterations != asked - (pull == 0 && asked > 0 ? 1 : 0))
        return "wrong: miscounted iterations";
    if (stored.phase == TG_PHASE_DONE && !forge.is_green(stored.merge_commit))
        return "wrong: done while main is not green";
    return stored.phase == TG_PHASE_DONE ? "done" : stored.reason;
}

void every_lifecycle_ends_well(void **) {
    std::map<std::string, size_t> endings;
    for (uint32_t seed = 1; seed <= lifecycles; ++seed) {
        const std::string ending = live(seed, policy);
        if (ending.starts_with("wrong"))
            assert_text(fmt::format("seed {}: {}", seed, ending), "");
        ++endings[ending];
    }
    for (const auto &[ending, count] : endings)
        print_message("%zu %s\n", count, ending.c_str());
    assert_true(endings["done"] > lifecycles / 2);
    for (const char *ending :
         {"deadline", "maxIterations", "closed", "not-bot-authored", "fixer-pushed-nothing"})
        assert_true(endings[ending] > 0);
}

void the_simulation_catches_a_missing_safeguard(void **) {
    const auto is_caught = [](const Policy &followed, bool checks_sha) {
        for (uint32_t seed = 1; seed <= 2000; ++seed)
            if (live(seed, followed, checks_sha).starts_with("wrong: merged"))
                return true;
        return false;
    };
    Policy hasty = policy;
    hasty.settle = 0s;
    assert_true(is_caught(hasty, true));
    assert_true(is_caught(policy, false));
}

} // namespace

int main(int argc, char **argv) {
    if (argc > 1)
        lifecycles = std::stoul(argv[1]);
    const CMUnitTest tests[] = {cmocka_unit_test(every_lifecycle_ends_well),
                                cmocka_unit_test(the_simulation_catches_a_missing_safeguard)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
