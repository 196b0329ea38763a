"""The output of `cargo test`, and nextest's JUnit."""

import pytest
from reporting import attempts, by_name, counts, fixture_project, kinds, outcomes, output_of, parse, problems

ARTIFACTS = "--message-format=json-render-diagnostics"
LIBRARY = {
    ("my-crate", "tests::passes"): "pass",
    ("my-crate", "tests::fails"): "fail",
    ("my-crate", "tests::panics"): "pass",
    ("my-crate", "tests::ignored"): "skip",
}
BINARIES = {
    **LIBRARY,
    ("my-crate::bin/my-tool", "passes"): "pass",
    ("my-crate::it", "a_passes"): "pass",
    ("my-crate::it", "b_ends_the_process"): "pass",
    ("my-crate::it", "c_passes"): "pass",
}
DOCS = {
    ("my-crate::doc", "src/lib.rs - one (line 1)"): "pass",
    ("my-crate::doc", "src/lib.rs - one (line 5)"): "pass",
}


@pytest.fixture(scope="module")
def crate(tmp_path_factory):
    project = fixture_project(tmp_path_factory, "rust")
    project.env["RUST_BACKTRACE"] = "0"
    return project


def cargo_test(crate, *words, **environment):
    return output_of(crate, "cargo", "test", "--offline", "--no-fail-fast", *words, **environment)


def test_names_come_from_artifacts_or_metadata_or_the_text(crate, project):
    output = cargo_test(crate, ARTIFACTS, "--color=always", "--", "--color=always")
    text = b"".join(line for line in output.splitlines(keepends=True) if not line.startswith(b"{"))
    for report in parse(project, output), parse(crate, text):
        assert (outcomes(report), problems(report)) == (BINARIES | DOCS, [])
        assert "wanted 2" in attempts(report, "tests::fails")[0]["detail"]
    guessed = {(package.replace("my-crate", "my_crate"), name) for package, name in BINARIES | DOCS}
    assert set(outcomes(parse(project, text))) == guessed


def test_nextest_gives_the_same_identities(crate):
    output_of(
        crate, "cargo", "nextest", "run", "--no-fail-fast", "--retries=1", "--lib", "--bins", "--test=it"
    )
    report = crate.json("parse", "target/nextest/default/junit.xml")
    assert outcomes(report) == {test: outcome for test, outcome in BINARIES.items() if outcome != "skip"}
    assert len(attempts(report, "tests::fails")) == 2


@pytest.mark.parametrize("flags", [["--nocapture", "--test-threads=1"], ["--show-output"]])
def test_what_a_test_prints_is_no_result(crate, flags):
    report = parse(crate, cargo_test(crate, "--lib", "--", *flags))
    assert (outcomes(report), problems(report)) == (LIBRARY, [])


def test_terse_output_keeps_the_counts(crate):
    report = parse(crate, cargo_test(crate, "--tests", "--", "--format=terse"))
    assert (counts(report), problems(report)) == ((6, 1, 1, 0), [])
    assert outcomes(report)["my-crate", "tests::fails"] == "fail"


@pytest.mark.parametrize("end", ["abort", "exit"])
def test_a_test_that_ends_the_process_is_blamed(crate, end):
    report = parse(
        crate, cargo_test(crate, "--test=it", "--test=own-harness", "--", "--test-threads=1", END=end)
    )
    assert by_name(report) == {"a_passes": "pass", "b_ends_the_process": "fail"}
    assert problems(report) == [("cut_short", "my-crate::it")]


@pytest.mark.parametrize("end", ["abort", "exit"])
def test_among_threads_the_run_is_incomplete(crate, end):
    report = parse(crate, cargo_test(crate, "--test=it", "--", "--test-threads=2", END=end))
    assert problems(report) == [("incomplete", "my-crate::it")]


def test_a_target_with_its_own_harness_fails_beside_a_failed_test(crate):
    report = parse(crate, cargo_test(crate, "--tests", END="harness"))
    assert problems(report) == [("outside_test", "my-crate::own-harness")]


def test_a_compile_error(project):
    project.copy_fixture("reports/rust")
    project.write("src/lib.rs", "fn broken(")
    report = parse(project, cargo_test(project, ARTIFACTS))
    assert problems(report) == [("build_failed", "my-crate")]
    assert "unclosed delimiter" in report["problems"][0]["detail"]


def totals(passed, failed=0):
    verdict = "FAILED" if failed else "ok"
    return f"test result: {verdict}. {passed} passed; {failed} failed; 0 ignored; 0 measured\n"


@pytest.mark.parametrize("summary", [totals(2), totals(1), totals(1, 1)])
def test_totals_that_disagree(project, summary):
    assert kinds(parse(project, "running 2 tests\ntest a ... ok\n" + summary)) == ["incomplete"]


@pytest.mark.parametrize(
    "lines",
    [
        "test a ... noise\noknoise\nnoisetest b ... ok\n",
        "test tests/ui/x.rs ... ok\ntest a ... ok\ntest b ... ok\n",
        f"running 1 test\ntest child ... FAILED\nfailures:\n    child\n{totals(0, 1)}"
        "test a ... ok\ntest b ... ok\n",
    ],
    ids=["interleaved", "trybuild", "child process"],
)
def test_uncaptured_output_raises_no_alarm(project, lines):
    report = parse(project, f"running 2 tests\n{lines}{totals(2)}")
    assert (by_name(report), problems(report)) == ({"a": "pass", "b": "pass"}, [])
