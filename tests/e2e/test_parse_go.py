"""Go's reports, made by the real tools, in each form."""

import json

import pytest
from reporting import (
    attempts,
    by_name,
    counts,
    fixture_project,
    interrupted,
    kinds,
    outcomes,
    output_of,
    parse,
    problems,
    subtests,
)

FORMS = ["-v", "-json", "gotestsum"]
GOOD = {
    "TestEchoes": "pass",
    "TestTable": "pass",
    "TestSkipped": "skip",
    "Example": "pass",
    "FuzzSeeds": "pass",
}


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    project = fixture_project(tmp_path_factory, "go")
    project.execute("go", "test", "-vet=off", "-c", "-o", project.state, "./traps", "./good")
    return project


def go_test(go, form, *words, **environment):
    if form != "gotestsum":
        return output_of(go, "go", "test", "-vet=off", form, *words, **environment)
    output_of(go, "gotestsum", "--junitfile=junit.xml", "--", "-vet=off", *words, **environment)
    return (go.root / "junit.xml").read_bytes()


def trap(go, form, *flags, **environment):
    """Runs the built binary where it can, which spares a link for each trap."""
    flags = [f"-test.{flag}" for flag in flags]
    binary = go.state / "traps.test"
    if form == "gotestsum":
        return parse(go, go_test(go, form, "-count=1", "./traps", *flags, **environment))
    if form == "-v":
        words = ["sh", "-c", '"$@" || printf "FAIL\\tex/traps\\t0.1s\\n"', "sh", binary, "-test.v"]
    else:
        words = ["go", "tool", "test2json", "-t", "-p", "ex/traps", binary, "-test.v=test2json"]
    return parse(go, output_of(go, *words, *flags, **environment))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_identities(go, form):
    report = parse(go, go_test(go, form, "./good", "./mixed", "./notests"))
    assert outcomes(report) == {
        **{("ex/good", name): outcome for name, outcome in GOOD.items()},
        ("ex/mixed", "TestPasses"): "pass",
        ("ex/mixed", "TestTable"): "fail",
    }
    assert problems(report) == []
    report["tests"] = [test for test in report["tests"] if test["package"] == "ex/mixed"]
    assert subtests(report, "TestTable") == {
        "TestTable/good": "pass",
        "TestTable/bad": "fail",
        "TestTable/bad/inner": "fail",
    }
    assert "wanted <1> & got 2" in attempts(report, "TestTable")[0]["detail"]


@pytest.mark.parametrize("form", FORMS)
def test_a_build_failure_is_a_problem_and_no_test(go, form):
    report = parse(go, go_test(go, form, "./broken"))
    assert (report["tests"], problems(report)) == ([], [("build_failed", "ex/broken")])
    assert form == "gotestsum" or "undefined" in report["problems"][0]["detail"]


def test_without_verbose_the_failures_remain(go):
    report = parse(go, go_test(go, "-count=1", "./mixed", "./good"))
    assert (outcomes(report), problems(report)) == ({("ex/mixed", "TestTable"): "fail"}, [])
    assert "wanted <1>" in attempts(report, "TestTable")[0]["detail"]


@pytest.mark.parametrize("form", ["-v", "-json"])
def test_a_cached_result_is_marked(go, form):
    go_test(go, form, "./good")
    assert attempts(parse(go, go_test(go, form, "./good")), "TestTable")[0]["cached"]


@pytest.mark.parametrize("launcher", [[], ["go", "tool", "test2json"]])
def test_a_bare_binary_with_benchmarks_raises_no_alarm(go, launcher):
    flags = ["-test.v=test2json" if launcher else "-test.v", "-test.bench=.", "-test.benchtime=1x"]
    report = parse(go, output_of(go, *launcher, go.state / "good.test", *flags), "--package=mine")
    assert outcomes(report) == {("mine", name): outcome for name, outcome in GOOD.items()}
    assert problems(report) == []


@pytest.mark.parametrize("form", ["-v", "-json"])
def test_a_failed_benchmark_is_a_failure(go, form):
    report = trap(go, form, "run=none", "bench=.")
    assert (by_name(report), problems(report)) == ({"BenchmarkFails": "fail"}, [])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["TestExits", "TestPanics"])
def test_a_crash_blames_the_running_test_and_not_the_paused_one(go, form, name):
    report = trap(go, form, f"run=TestPaused|{name}")
    assert by_name(report) == {"TestPaused": "fail", name: "fail"}
    assert interrupted(report) == {"TestPaused"}
    assert subtests(report, name) == {f"{name}/inner": "fail"}
    assert problems(report) == [("cut_short", "ex/traps")]


@pytest.mark.parametrize("form", FORMS)
def test_a_crash_among_parallel_tests_blames_none(go, form):
    report = trap(go, form, "run=Together", "parallel=2")
    assert interrupted(report) == {"TestTogetherSleeps", "TestTogetherExits"}


@pytest.mark.parametrize("form", FORMS)
def test_a_timeout(go, form):
    report = trap(go, form, "run=TestHangs", "timeout=500ms")
    assert (by_name(report), kinds(report)) == ({"TestHangs": "timeout"}, ["cut_short"])
    assert interrupted(report) == set()


@pytest.mark.parametrize("form", FORMS)
def test_a_subtest_that_ends_its_parent(go, form):
    assert kinds(trap(go, form, "run=ParentFatal")) == ["cut_short"]


@pytest.mark.parametrize("form", FORMS)
def test_main_fails_after_every_test_passed(go, form):
    report = trap(go, form, "run=TestPasses", LEAK="1")
    assert (counts(report), kinds(report)) == ((1, 0, 0, 0), ["outside_test"])


@pytest.mark.parametrize("form", ["-v", "-json"])
def test_main_fails_beside_a_failed_test(go, form):
    assert kinds(trap(go, form, "run=TestFails")) == []
    assert kinds(trap(go, form, "run=TestFails", LEAK="1")) == ["cut_short"]


@pytest.mark.parametrize("form", FORMS)
def test_repeats_are_attempts(go, form, tmp_path):
    report = trap(go, form, "run=TestFlaky", "count=3", STATE=str(tmp_path))
    assert [attempt["outcome"] for attempt in attempts(report, "TestFlaky")] == ["fail", "pass", "pass"]
    assert counts(report) == (1, 0, 0, 1)


def test_a_cut_anywhere_in_a_stream_of_events_shows(go):
    whole = go_test(go, "-json", "-run=TestPasses", "./mixed")
    assert kinds(parse(go, whole)) == []
    last_output = whole.rindex(b'"ok  ')
    for size in [*range(whole.index(b"\n"), last_output, 97), len(whole) - 3]:
        assert "incomplete" in kinds(parse(go, whole[:size])), whole[:size]


def test_text_that_stops_inside_a_test(project):
    report = parse(project, "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- PASS: Test")
    assert by_name(report) == {"TestA": "pass", "TestB": "fail"}
    assert interrupted(report) == {"TestB"}
    assert "incomplete" in kinds(report)


def test_a_test_cannot_print_itself_a_pass(project):
    text = "=== RUN   TestA\n--- PASS: TestA (0.00s)\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tp\t0.1s\n"
    assert counts(parse(project, text)) == (0, 1, 0, 0)


def test_build_errors_as_plain_text_among_events(project):
    events = [
        {"Action": "run", "Package": "a", "Test": "TestA"},
        {"Action": "pass", "Package": "a", "Test": "TestA"},
        {"Action": "pass", "Package": "a"},
    ]
    first, *rest = map(json.dumps, events)
    report = parse(
        project, "\n".join([first, "# b", "b.go:1:1: oops", "ok 1", "FAIL\tb [build failed]", *rest])
    )
    assert (outcomes(report), problems(report)) == ({("a", "TestA"): "pass"}, [("build_failed", "b")])
    assert "oops" in report["problems"][0]["detail"]
