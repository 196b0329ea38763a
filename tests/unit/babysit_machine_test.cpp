// The state machine and the judgement of CI, row by row.
#include "babysit/machine.h"
#include "babysit/wording.h"

#include "scratch.h"

using namespace tg::babysit;
using namespace std::chrono_literals;
using tg::Duration;
using tg::forge::judge_ci;
using enum Check::State;

namespace {

struct Scene {
    Policy policy{false, true, 3, 1, 30s, 60min, 2min, 60s, "squash"};
    Moment now = 1000h;
    Task task = start_task(7, {3, true}, policy, now);
    Sighting seen{.pull = Pull{.number = 7, .branch = "work", .base = "main", .head = "a"}, .by_bot = true};

    void ci(Check::State state) { seen.ci = judge_ci({{"tests", state}}); }

    // "Parked deadline: comment on #7"
    std::string describe(Step step) {
        task = std::move(step.task);
        std::string text =
            std::string(phase_name(task.phase)) + (task.reason.empty() ? "" : " " + task.reason);
        if (step.action)
            task.outbox.push_back(*step.action);
        for (const Action &action : std::exchange(task.outbox, {}))
            text += ": " + describe_action(action, task);
        return text + (step.needs_fixer ? ": fixer" : "");
    }
    std::string look(Duration later = 0s) { return describe(advance(task, seen, policy, now += later)); }
    std::string merged(Outcome::Kind kind) {
        return describe(record_outcome(task, Action::Kind::merge, {kind, "m"}, policy, now));
    }
    std::string fixed(const char *failure_text = "") {
        task = record_fixer(task, failure_text, policy, now);
        return look();
    }
    Scene &in_implement() { return ci(failure), look(), *this; }
    Scene &in_merge() { return ci(success), look(), look(60s), *this; }
    Scene &in_main_ci() { return in_merge().merged(Outcome::Kind::done), seen.ci = {}, *this; }
};

#define ROW(expected, ...)                                                                                   \
    do {                                                                                                     \
        Scene s;                                                                                             \
        assert_text((__VA_ARGS__), expected);                                                                \
    } while (0)

void implement_rows(void **) {
    ROW("Implement: fixer", s.in_implement().look());
    ROW("Parked maxIterations: comment on #7", s.task.iterations = 3, s.in_implement().look());
    ROW("Parked no-fixer: comment on #7", s.policy.has_fixer = false, s.in_implement().look());
    ROW("MRCI", s.in_implement().look(), s.seen.pull->head = "b", s.fixed());
    ROW("", s.in_implement().look(), s.seen.pull->head = "b", s.fixed(), s.task.context);
    ROW("1", s.in_implement().look(), s.look(), s.look(), std::to_string(s.task.iterations));
    ROW("Parked fixer-pushed-nothing: comment on #7", s.in_implement().look(), s.fixed(), s.look(), s.fixed(),
        s.look());
    ROW("Parked fixer-failed: comment on #7", s.in_implement().look(), s.fixed("x"), s.look(), s.fixed("x"),
        s.look());
    ROW("Parked protected-path: comment on #7", s.in_implement().look(), s.seen.protected_edits = {"1 ci"},
        s.fixed());
    ROW("MRCI", s.seen.protected_edits = {"1 ci"}, s.in_implement().look(), s.seen.pull->head = "b",
        s.fixed());
    ROW("Implement: open a pull request from truegreen/issue-3 into main",
        s.task = start_task(0, {3, true}, s.policy, s.now), s.seen = {.default_branch = "main"}, s.look(),
        s.seen.branch_tip = "b", s.fixed());
    ROW("Closes #3", proposal_for(s.task = start_task(0, {3, true}, s.policy, s.now)).body);
    ROW("For o/r#3", proposal_for(s.task = start_task(0, {3, true, "o/r"}, s.policy, s.now)).body);
}

void pull_ci_rows(void **) {
    ROW("Parked not-bot-authored: comment on #7", s.seen.by_bot = false, s.look());
    ROW("MRCI", s.ci(pending), s.look(59min));
    ROW("Parked deadline: comment on #7", s.ci(pending), s.look(), s.look(60min));
    ROW("MRCI", s.in_implement().look(), s.now += 5h, s.seen.pull->head = "b", s.fixed(), s.ci(pending),
        s.look());
    ROW("MRCI", s.ci(success), s.look(), s.look(59s));
    ROW("Merge", s.ci(success), s.look(), s.look(60s));
    ROW("MRCI", s.ci(success), s.look(), s.seen.ci = judge_ci({{"tests", success}, {"late", success}}),
        s.look(60s));
    ROW("Implement", s.ci(failure), s.look());
    ROW("MRCI", s.look(), s.look(119s));
    ROW("Merge", s.look(), s.look(120s));
    ROW("MRCI: run the flaky jobs again on ", s.seen.only_flaky = true, s.ci(failure), s.look());
    ROW("Implement", s.seen.only_flaky = true, s.ci(failure), s.look(), s.ci(pending), s.look(),
        s.ci(failure), s.look());
}

void merge_rows(void **) {
    ROW("Merge: merge #7 at a", s.in_merge().look());
    ROW("Merge", s.ci(skipped), s.look(), s.look(2min), s.look());
    ROW("Merge", s.policy.needs_approval = true, s.task.approved_head = "b", s.in_merge().look());
    ROW("Merge: merge #7 at a", s.policy.needs_approval = true, s.task.approved_head = "a",
        s.in_merge().look());
    ROW("Merge: merge #7 at a", s.policy.needs_approval = s.seen.approved = true, s.look(), s.look(2min),
        s.look());
    ROW("MRCI", s.in_merge().seen.pull->head = "b", s.look());
    ROW("MRCI", s.in_merge().ci(pending), s.look());
    ROW("Merge: update work from main", s.in_merge().seen.pull->obstacle = Pull::Obstacle::behind, s.look());
    ROW("Merge", s.in_merge().merged(Outcome::Kind::refused));
    ROW("Merge", s.in_merge().merged(Outcome::Kind::accepted), s.look());
    ROW("Parked deadline: cancel any automatic merge of #7: comment on #7",
        s.in_merge().merged(Outcome::Kind::accepted), s.look(60min));
    ROW("m", s.in_main_ci().task.merge_commit);
}

void regression_a_405_conflict_goes_to_the_fixer(void **) {
    Scene s;
    assert_text(s.in_merge().merged(Outcome::Kind::conflict), "Implement");
    assert_true(tg::contains(fixer_prompt(s.task), "Rebase the branch work on main, resolve"));
}

void main_ci_and_parked_rows(void **) {
    ROW("Done: comment on issue #3: close issue #3", s.in_main_ci().ci(success), s.look(), s.look(60s));
    ROW("Implement: reopen issue #3", s.in_main_ci().ci(failure), s.look());
    ROW("truegreen/issue-3", s.in_main_ci().ci(failure), s.look(), s.task.branch);
    ROW("Parked main-already-red: comment on #7", s.in_main_ci().ci(failure), s.seen.parent_ci = s.seen.ci,
        s.look());
    ROW("MainCI", s.in_main_ci().ci(cancelled), s.look(59min));
    ROW("Parked deadline: comment on #7", s.in_main_ci().look(60min));
    ROW("Parked deadline: comment on #7", s.seen = {"502"}, s.look(60min));
    ROW("Parked deadline", s.ci(pending), s.look(60min), s.look(60min));
    ROW("Parked closed", s.seen.pull->state = Pull::State::closed, s.look());
    ROW("MainCI", s.ci(pending), s.look(60min), s.seen.pull->state = Pull::State::merged,
        s.seen.pull->merge_commit = "m", s.look());
    ROW("MRCI", s.ci(pending), s.look(60min), s.task = resume(s.task, s.policy, s.now), s.look(59min));
    ROW("Parked deadline: comment on #7", s.ci(pending), s.look(59min),
        s.task = resume(s.task, s.policy, s.now), s.look(1min));
}

void checks_add_up(void **) {
    assert_int_equal(judge_ci({{"a", success}, {"a", failure}}).state, TG_CI_FAILURE);
    assert_int_equal(judge_ci({{"fast", success}}, {{"slow"}}).state, TG_CI_PENDING);
    assert_int_equal(judge_ci({{"a", success}, {"optional", failure}}, {{"a"}}).state, TG_CI_SUCCESS);
    assert_int_equal(judge_ci({{"a", skipped}, {"prerequisite", failure}}, {{"a"}}).state, TG_CI_FAILURE);
    assert_int_equal(judge_ci({{"a", skipped}}).state, TG_CI_NONE);
    assert_int_equal(judge_ci({{.name = "a", .state = success, .app = 1}}, {{"a", 2}}).state, TG_CI_PENDING);
    assert_int_equal(judge_ci({{"ci / b (push)", success}}, {{"* / {a,b} (push)", 0, true}}).state,
                     TG_CI_SUCCESS);
}

void a_damaged_state_is_refused(void **) {
    const std::string document = encode_task(Scene().in_merge().task);
    assert_text(encode_task(decode_task(document, "f")), document);
    assert_true(tg::contains(error_of([&] { decode_task(document.substr(0, 90), "f"); }), "not JSON"));
    assert_true(tg::contains(error_of([] { decode_task(R"({"version":2})", "f"); }), "version is 2"));
    assert_true(tg::contains(error_of([] { decode_task(R"({"version":1})", "f"); }), "'state' is missing"));
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(implement_rows),
        cmocka_unit_test(pull_ci_rows),
        cmocka_unit_test(merge_rows),
        cmocka_unit_test(regression_a_405_conflict_goes_to_the_fixer),
        cmocka_unit_test(main_ci_and_parked_rows),
        cmocka_unit_test(checks_add_up),
        cmocka_unit_test(a_damaged_state_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
