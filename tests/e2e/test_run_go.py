"""`truegreen run` around the real `go test`."""

import json

import pytest
from gating import (
    GO_BROKEN,
    GO_FLAKY,
    GO_OK,
    counts,
    flakes,
    forget_runs,
    found,
    go_package,
    kinds,
    quarantine,
    run,
    times_run,
)

ALL = ("--", "go", "test", "./...")
ACCEPT = ("--flaky", "pass")
POLLUTER = "var dirty bool\nfunc TestPolluter(t *testing.T) { dirty = true }"
VICTIM = 'func TestVictim(t *testing.T) { if dirty { t.Fatal("polluted") } }'
OTHER = 'func TestOther(t *testing.T) { nth("other") }'


def test_a_green_suite_runs_once_and_looks_like_go_test(project):
    go_package(project, "a", GO_OK, "func TestSkip(t *testing.T) { t.Skip() }")
    project.write("empty/empty.go", "package empty\n")
    output = project.truegreen("run", *ALL).stdout
    assert "ok  \tex/a" in output
    assert "=== RUN" not in output
    assert output.endswith("truegreen: green (1 passed, 1 skipped)\n")
    assert times_run(project, "ok") == 1


def test_a_failure_is_retried_twice_and_is_no_flake(project):
    go_package(project, "a", GO_OK, GO_BROKEN)
    result = run(project, *ACCEPT, *ALL, expect=1)
    assert found(result) == {("failed", "ex/a TestBroken")}
    assert (times_run(project, "broken"), times_run(project, "ok")) == (3, 1)
    assert flakes(project) == set()


def test_a_flake_is_red_and_recorded_until_it_is_quarantined(project):
    go_package(project, "a", GO_OK, GO_FLAKY)
    go_package(project, "b", OTHER)
    assert found(run(project, *ALL, expect=1)) == {("flaky", "ex/a TestFlaky")}
    assert flakes(project) == {("ex/a", "TestFlaky")}
    assert times_run(project, "other") == 1

    forget_runs(project)
    quarantine(project, "ex/a", "TestFlaky")
    assert kinds(run(project, *ALL, "-count=1", expect=0)) == ["quarantined"]


def test_flaky_pass_needs_a_whole_replay(project):
    go_package(project, "a", GO_FLAKY)
    go_package(project, "b", OTHER)
    assert kinds(run(project, *ACCEPT, *ALL, expect=0)) == ["flaky"]
    assert times_run(project, "other") == 2
    forget_runs(project)
    assert kinds(run(project, *ACCEPT, "--retries", "0", *ALL, "-count=1", expect=1)) == ["failed"]


def test_two_flakes_that_never_pass_together_stay_red(project):
    go_package(
        project,
        "a",
        'var turn int64\nfunc TestTurn(t *testing.T) { turn = nth("turn") }',
        "func TestOdd(t *testing.T) { if turn%2 == 1 { t.Fail() } }",
        "func TestEven(t *testing.T) { if turn > 0 && turn%2 == 0 { t.Fail() } }",
    )
    assert kinds(run(project, *ACCEPT, *ALL, expect=1)) == ["flaky", "flaky"]


def test_an_order_dependent_test_is_red_under_any_flags(project):
    go_package(project, "a", POLLUTER, VICTIM)
    assert found(run(project, *ACCEPT, "--retries", "3", *ALL, expect=1)) == {
        ("order-dependent", "ex/a TestVictim")
    }
    run(project, *ALL, "-run", "TestVictim", expect=0)
    assert flakes(project) == set()


def test_a_replay_keeps_the_shuffled_order(project):
    go_package(project, "a", GO_FLAKY, GO_OK)
    output = project.truegreen("run", *ALL, "-shuffle=on", expect=1).stdout
    seeds = [line for line in output.splitlines() if line.startswith("-test.shuffle")]
    assert len(seeds) == 3
    assert len(set(seeds)) == 1


def test_a_broken_quarantined_test_is_loud_and_confirmed_in_its_package_alone(project):
    go_package(project, "a", GO_OK, GO_BROKEN)
    go_package(project, "b", OTHER)
    quarantine(project, "ex/a", "TestBroken")
    result = run(project, *ALL, expect=0)
    assert found(result) == {("broken", "ex/a TestBroken")}
    assert [times_run(project, name) for name in ("broken", "ok", "other")] == [3, 2, 1]


HIDDEN = {
    "a silent TestMain": ("func TestMain(m *testing.M) { m.Run(); os.Exit(1) }", (), "outside-test"),
    "what -failfast left": ("func TestLater(t *testing.T) { t.Fail() }", ("-failfast",), "failed"),
    "a test with a longer name": ("func TestBrokenToo(t *testing.T) { t.Fail() }", ("-failfast",), "failed"),
}


@pytest.mark.parametrize("hidden", HIDDEN)
def test_an_excused_failure_hides_nothing(project, hidden):
    function, flags, kind = HIDDEN[hidden]
    go_package(project, "a", GO_OK, GO_BROKEN, function)
    quarantine(project, "ex/a", "TestBroken")
    assert kinds(run(project, *ALL, *flags, expect=1)) == ["broken", kind]


def test_failfast_from_goflags_hides_no_package(project):
    go_package(project, "a", GO_BROKEN)
    go_package(project, "b", OTHER)
    go_package(project, "c", "func TestLast(t *testing.T) { t.Fail() }")
    quarantine(project, "ex/a", "TestBroken")
    project.env["GOFLAGS"] = "-failfast -p=1"
    assert ("failed", "ex/c TestLast") in found(run(project, *ALL, expect=1))


@pytest.mark.full
def test_a_race_that_a_stable_test_shares_is_found(project):
    racy = "var n int\nfunc race() { d := make(chan bool); go func() { n++; d <- true }(); n++; <-d }"
    go_package(
        project,
        "a",
        racy,
        "func TestFirst(t *testing.T) { race() }",
        "func TestStable(t *testing.T) { race() }",
    )
    quarantine(project, "ex/a", "TestFirst")
    assert ("failed", "ex/a TestStable") in found(run(project, *ALL, "-race", expect=1))


CRASHES = ['panic("boom")', 'log.Fatal("boom")', "os.Exit(0)", "time.Sleep(time.Hour)"]


@pytest.mark.parametrize("crash", CRASHES)
def test_what_an_excused_crash_kept_from_running_is_run(project, crash):
    paused = "func TestPaused(t *testing.T) { t.Parallel() }"
    crasher = f"func TestCrash(t *testing.T) {{ {crash} }}"
    command = ("--retries", "0", *ALL, "-timeout=2s")
    go_package(project, "a", paused, crasher, GO_OK)
    quarantine(project, "ex/a", "TestCrash")
    result = run(project, *command, expect=0)
    assert (kinds(result), counts(result)) == (["broken"], (2, 1, 0))

    go_package(project, "a", paused, crasher, GO_BROKEN)
    assert ("failed", "ex/a TestBroken") in found(run(project, *command, expect=1))


def test_a_one_off_crash_does_not_hide_a_failing_test(project):
    go_package(
        project, "a", 'func TestOnce(t *testing.T) { if nth("once") == 1 { log.Fatal("x") } }', GO_BROKEN
    )
    assert ("failed", "ex/a TestBroken") in found(run(project, *ACCEPT, *ALL, expect=1))


def test_a_quarantined_subtest_leaves_its_siblings_and_parent_gating(project):
    table = """func TestTable(t *testing.T) {
        t.Run("a (1)", func(*testing.T) { t.Fatal("on the parent") })
        t.Run("b", func(t *testing.T) { if os.Getenv("FAIL") == "b" { t.Fail() } })
        if os.Getenv("FAIL") == "parent" { t.Fail() }
    }"""
    go_package(project, "a", table)
    quarantine(project, "ex/a", "TestTable/a_(1)")
    assert found(run(project, *ALL, expect=0)) == {("broken", "ex/a TestTable/a_(1)")}
    for failing, subject in (("b", "ex/a TestTable/b"), ("parent", "ex/a TestTable")):
        project.env["FAIL"] = failing
        assert ("failed", subject) in found(run(project, *ALL, expect=1))


def test_the_users_own_filters_hold_in_every_rerun(project):
    table = """func TestTable(t *testing.T) {
        t.Run("in", func(t *testing.T) { if nth("in") == 1 { t.Fail() } })
        t.Run("out", func(t *testing.T) { nth("out") })
    }"""
    go_package(project, "a", table, GO_BROKEN, GO_OK)
    quarantine(project, "ex/a", "TestBroken", "TestTable/in")
    run(project, *ALL, "-run", "Test/in", "-skip", "OK", expect=0)
    assert (times_run(project, "out"), times_run(project, "ok")) == (0, 0)


def test_a_build_failure_is_red_beside_an_excused_failure(project):
    go_package(project, "a", GO_BROKEN)
    go_package(project, "b", "func TestTypo(t *testing.T) { nope() }")
    quarantine(project, "ex/a", "TestBroken")
    assert ("build-failed", "ex/b") in found(run(project, *ALL, expect=1))


def test_running_no_test_is_red(project):
    go_package(project, "a", GO_OK)
    assert kinds(run(project, *ALL, "-run", "Nothing", expect=1)) == ["no-tests"]


def test_a_cached_pass_counts_only_with_a_real_one_in_the_journal(project):
    # Go's cache cannot see a file that a subprocess reads.
    project.write("go.mod", "module ex\n\ngo 1.22\n")
    project.write(
        "a/a_test.go",
        """
        package a
        import ("os/exec"; "testing")
        func TestData(t *testing.T) {
            script := "printf x >>$STATE/data; grep -q good testdata/f"
            if exec.Command("/bin/sh", "-c", script).Run() != nil { t.Fail() }
        }
        """,
    )
    project.write("a/testdata/f", "good")
    project.execute("go", "test", "-json", "./...")
    run(project, *ALL, expect=0)
    assert times_run(project, "data") == 2
    run(project, *ALL, expect=0)
    assert times_run(project, "data") == 2
    assert len(project.truegreen("journal", "export").stdout.splitlines()) == 1

    project.write("a/testdata/f", "bad")
    assert kinds(run(project, *ALL, expect=1)) == ["failed"]


def test_retries_leave_the_coverage_profile_alone(project):
    go_package(project, "a", GO_BROKEN, "func TestCovers(t *testing.T) { Covered() }")
    project.write("a/a.go", "package a\n\nfunc Covered() int { return 1 }\n")
    assert kinds(run(project, *ALL, "-coverprofile=cover.out", expect=1)) == ["failed"]
    assert (project.root / "cover.out").read_text().rstrip().endswith(" 1 1")


def test_evidence_survives_unrelated_edits_but_not_related_ones(project):
    go_package(project, "a", GO_FLAKY)
    once = ("--retries", "0", *ALL, "-count=1")
    run(project, *once, expect=1)
    run(project, "--variant", "db=other", *once, expect=0)
    run(project, *once, "-tags", "other", expect=0)
    related = project.write("a/a.go", "package a\n")
    run(project, *once, expect=0)
    assert flakes(project) == set()

    related.unlink()
    project.write("README", "unrelated")
    run(project, *once, expect=0)
    [flake] = project.json("flakes")["flakes"]
    assert flake["suspected"]
    assert flake["evidence"][0]["fingerprint"] == project.json("fingerprint")["packages"]["ex/a"]


def test_a_run_that_changes_the_code_is_no_evidence(project):
    edit = """func TestEdit(t *testing.T) {
        if nth("n") == 1 { os.WriteFile("new.go", []byte("package a"), 0o600); t.Fail() }
    }"""
    go_package(project, "a", edit)
    assert kinds(run(project, *ACCEPT, *ALL, expect=1)) == ["code-changed", "failed"]
    assert project.truegreen("journal", "export").stdout == ""


def test_the_retry_budget_ends_a_hanging_retry(project):
    go_package(
        project,
        "a",
        'func TestHang(t *testing.T) { if nth("n") == 1 { t.FailNow() }; time.Sleep(time.Hour) }',
    )
    assert kinds(run(project, "--retry-budget", "2s", *ALL, expect=1)) == ["failed"]


def test_the_users_json_flag_gets_the_events(project):
    go_package(project, "a", GO_OK)
    first = project.truegreen("run", "--", "go", "test", "-C", "a", "-json").stdout.splitlines()[0]
    assert json.loads(first)["Package"] == "ex/a"


def test_a_bare_binary_is_gated_under_its_packages_name(project):
    go_package(project, "a", GO_OK, GO_BROKEN)
    project.execute("go", "test", "-c", "-o", project.state / "a.test", "./a")
    command = ("--", project.state / "a.test", "-test.v")
    assert found(run(project, *command, expect=1)) == {("failed", "ex/a TestBroken")}
    quarantine(project, "ex/a", "TestBroken")
    assert kinds(run(project, *command, expect=0)) == ["broken"]


def test_run_and_gate_share_evidence_in_every_report_form(project):
    go_package(project, "a", GO_FLAKY, GO_OK)
    run(project, "--retries", "0", *ALL, expect=1)
    events, junit, text = (project.state / name for name in ("r.json", "r.xml", "r.txt"))
    project.execute("gotestsum", "--jsonfile", events, "--junitfile", junit, "--", "-count=1", "./...")
    text.write_text(project.execute("go", "test", "-v", "-count=1", "./...").stdout)
    for report in (events, junit, text, events, text):
        project.truegreen("gate", "--exit-code", "0", report)
    [flake] = project.json("flakes")["flakes"]
    assert [(item["passes"], item["fails"]) for item in flake["evidence"]] == [(3, 1)]


def test_failfast_does_not_spare_the_victim_of_an_excused_test(project):
    go_package(project, "a", POLLUTER.replace("true", "true; t.Fail()"), VICTIM)
    quarantine(project, "ex/a", "TestPolluter")
    assert ("order-dependent", "ex/a TestVictim") in found(run(project, *ALL, "-failfast", expect=1))


def test_a_namesake_is_no_retry(project):
    go_package(project, "a", GO_BROKEN)
    project.write("a/b_test.go", 'package a_test\nimport "testing"\nfunc TestBroken(t *testing.T) {}\n')
    assert kinds(run(project, "--", "timeout", "500", *ALL[1:], expect=1)) == ["failed"]
    assert flakes(project) == set()
