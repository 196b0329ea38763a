"""`truegreen parse` on what real runners write, and on each kind of damage."""

import csv
import sys

import pytest
from conftest import REPOSITORY
from gating import GO_BROKEN, GO_FLAKY, GO_OK, counts, forget_runs, go_package
from test_run_cargo import BROKEN, OK, crate
from test_run_native import Suite

PUBLIC = REPOSITORY.parent / "shared" / "data" / "reports"
EXPECTED = PUBLIC / "expected.tsv"
ROWS = list(csv.DictReader(EXPECTED.read_text().splitlines(), delimiter="\t")) if EXPECTED.exists() else []


def parse(project, data, *flags, expect=0):
    path = project.state / "report"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return project.json("parse", *flags, path, expect=expect)


def outcomes(report):
    return {(test["package"], test["test"]): test["outcome"] for test in report["tests"]}


def problems(report):
    return sorted({problem["kind"] for problem in report["problems"]})


def suite(*cases, head=""):
    return f'<testsuite name="s" {head}>{"".join(cases)}</testsuite>'


def case(body="", name="t"):
    return f'<testcase classname="c" name="{name}">{body}</testcase>'


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_public_reports_give_their_counts(project, row):
    report = project.json("parse", "--summary", PUBLIC / row["file"])
    assert counts(report) == tuple(int(row[name]) for name in ("passed", "failed", "skipped"))
    assert "tests" not in report


def go_reports(project, *flags):
    """The same run as text, as JSON and as gotestsum's JUnit."""
    for form in ("-v", "-json"):
        forget_runs(project)
        yield project.execute("go", "test", "-count=1", form, *flags, "./...", expect=None).stdout
    forget_runs(project)
    junit = project.state / "junit.xml"
    project.execute("gotestsum", "--junitfile", junit, "--", "-count=1", *flags, "./...", expect=None)
    yield junit.read_text()


def test_go_is_the_same_in_every_form_and_a_test_cannot_forge_results(project):
    noisy = r"""func TestNoisy(t *testing.T) { print("no newline"); t.Fail() }
    func TestQuotes(t *testing.T) { t.Log("\n--- FAIL: TestGhost (0.00s)\nFAIL\tex/ghost\t0.1s") }
    func TestTable(t *testing.T) { t.Run("a b", func(t *testing.T) { t.Parallel(); t.Error("why") }) }
    func TestSkip(t *testing.T) { t.Skip() }
    func BenchmarkB(b *testing.B) {}"""
    go_package(project, "a", GO_OK, noisy)
    expected = {"OK": "pass", "Noisy": "fail", "Quotes": "pass", "Table": "fail", "Skip": "skip"}
    for text in go_reports(project):
        report = parse(project, text)
        assert outcomes(report) == {("ex/a", f"Test{name}"): outcome for name, outcome in expected.items()}
        assert problems(report) == []
        [table] = (test for test in report["tests"] if test["test"] == "TestTable")
        [subtest] = table["attempts"][0]["subtests"]
        assert (subtest["test"], "why" in subtest["detail"]) == ("TestTable/a_b", True)


@pytest.mark.parametrize(
    ("function", "problem"),
    [
        ('func TestEnds(t *testing.T) { log.Fatal("x") }', "cut_short"),
        ('func TestEnds(t *testing.T) { panic("x") }', "cut_short"),
        ('func TestEnds(t *testing.T) { t.Run("a", func(*testing.T) { t.FailNow() }) }', "cut_short"),
        ("func TestMain(m *testing.M) { m.Run(); os.Exit(1) }", "outside_test"),
        ("func TestTypo(t *testing.T) { nope() }", "build_failed"),
    ],
)
def test_each_go_trap_is_a_problem_in_every_form(project, function, problem):
    go_package(project, "a", function, GO_OK)
    text, events, junit = (parse(project, text) for text in go_reports(project))
    assert problems(text) == problems(events) == [problem]
    assert junit["problems"]


def test_repeats_in_go_are_attempts(project):
    go_package(project, "a", GO_FLAKY)
    for text in go_reports(project, "-count=3"):
        report = parse(project, text)
        assert (counts(report), report["flaky"], len(report["tests"][0]["attempts"])) == ((1, 0, 0), 1, 3)


def test_a_report_that_is_cut_anywhere_shows_no_clean_run(project):
    go_package(project, "a", GO_OK, GO_BROKEN)
    for text in go_reports(project):
        for end in range(1, len(text), len(text) // 12):
            (project.state / "cut").write_text(text[:end])
            done = project.truegreen("parse", "--summary", project.state / "cut", expect=None)
            assert done.returncode == 2 or "0 failed" not in done.stdout or "0 problems" not in done.stdout


def test_files_as_people_save_them_read_the_same(project):
    go_package(project, "a", GO_OK, GO_BROKEN)
    for text in [*go_reports(project), "1..2\nok 1 - é\nnot ok 2 - b\n"]:
        stamped = "".join(f"2030-01-31T12:00:00.1234567Z {line}\n" for line in text.splitlines())
        coloured = text.replace("FAIL", "\x1b[31mFAIL\x1b[0m") if text.startswith("=") else text
        clean = parse(project, text)
        for saved in ("\ufeff" + text, text.replace("\n", "\r\n"), text.encode("utf-16"), stamped, coloured):
            report = parse(project, saved)
            assert (outcomes(report), problems(report)) == (outcomes(clean), [])


def test_cargo_and_nextest_agree(project):
    crate(project, lib=OK + BROKEN + "#[test] #[should_panic] fn panics() { panic!() }", integration=OK)
    project.write(".config/nextest.toml", '[profile.default.junit]\npath = "junit.xml"\n')
    project.execute("cargo", "nextest", "run", "--no-fail-fast", expect=100)
    expected = outcomes(project.json("parse", "target/nextest/default/junit.xml"))
    assert expected[("my-crate::it", "ok")] == "pass"
    for flags in ("", "-- --nocapture"):
        text = project.execute("sh", "-c", f"cargo test --no-fail-fast {flags} 2>&1", expect=101).stdout
        assert outcomes(parse(project, text)) == expected
    assert problems(parse(project, text[: text.rindex("test ok ...")])) == ["incomplete"]


def test_mesons_two_logs_agree(project):
    Suite(project, "meson")
    project.env["FAIL"] = "first"
    project.execute("meson", "test", "-C", "out", expect=1)
    log, junit = (project.json("parse", f"out/meson-logs/testlog.{kind}") for kind in ("json", "junit.xml"))
    assert outcomes(log) == outcomes(junit)
    assert outcomes(log) == {("demo", "one"): "pass", ("demo", "unit"): "fail", ("demo", "two"): "pass"}


@pytest.mark.parametrize(
    ("source", "problem"),
    [("import nothing", "outside_test"), ("def test_b(): raise KeyboardInterrupt", "incomplete")],
)
def test_pytests_junit_shows_what_went_wrong_outside_tests(project, source, problem):
    project.write("test_a.py", f"def test_a(): pass\n{source}\n")
    project.execute(sys.executable, "-m", "pytest", "--junitxml=junit.xml", expect=2)
    assert problems(project.json("parse", "junit.xml")) == [problem]


@pytest.mark.parametrize(
    ("text", "expected", "flaky", "problem"),
    [
        (suite(case("<failure/>"), case()), (0, 1, 0), 0, []),
        (suite(case("<flakyError/>")), (1, 0, 0), 1, []),
        (suite(case("<failure/><rerunFailure/>")), (0, 1, 0), 0, []),
        (suite(case("<error>\x1b[31m&#27;\0</error>")), (0, 1, 0), 0, []),
        (suite(case()) + suite(case("<failure/>", "u")), (1, 1, 0), 0, []),
        (suite(case(), head='tests="9" failures="0"'), (1, 0, 0), 0, []),
        (suite(case(), head='failures="1"'), (1, 0, 0), 0, ["outside_test"]),
        (suite(case(), "<error/>"), (1, 0, 0), 0, ["outside_test"]),
        ("1..3\nok 1\nnot ok 2 # TODO later\nnot ok 3 # SKIP\n", (1, 0, 2), 0, []),
        ("1..2\nok 1\nBail out! no database\n", (1, 0, 0), 0, ["incomplete"]),
        ("ok 1\nok 2\n", (2, 0, 0), 0, ["incomplete"]),
        ("1..1\n    1..1\n    not ok 1\nok 1\n", (1, 0, 0), 0, ["outside_test"]),
    ],
)
def test_dialects_and_damage(project, text, expected, flaky, problem):
    report = parse(project, text)
    assert (counts(report), report["flaky"], problems(report)) == (expected, flaky, problem)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok, that is all\n",
        "<html><body>502</body></html>",
        '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>' + suite(case("&b;")),
        "<testsuites>" * 1000,
    ],
    ids=["empty", "prose", "html", "entities", "deep"],
)
def test_what_is_no_report_is_refused_by_name(project, text):
    assert str(project.state / "report") in parse(project, text, expect=2)["findings"][0]["message"]


def test_in_a_large_file_only_real_cases_count_and_damage_has_its_line(project):
    fake = case(name="fake") * 9
    bodies = ["", "\n  ", f"<failure><![CDATA[{fake}]]></failure>", f"<!-- {fake} -->", "<skipped/>"]
    names = ["plain", "a &amp; b", "it's > 1", "two\nlines"]
    cases = [case(bodies[n % 5], f"{names[n % 4]} {n}") + "\n" for n in range(5000)]
    report = parse(project, suite(*cases) + suite(case(name="second document")))
    assert counts(report) == (3001, 1000, 1000)
    assert {test["test"] for test in report["tests"][4000:4004]} == {
        "plain 4000",
        "a & b 4001",
        "it's > 1 4002",
        "two lines 4003",
    }
    line = "".join(cases).count("\n") + 1
    assert f"line {line}:" in parse(project, suite(*cases, "<a b>"))["problems"][0]["message"]
