"""The Test Anything Protocol."""

import shutil

import pytest
from reporting import attempts, by_name, counts, kinds, outcomes, output_of, parse, problems, subtests


@pytest.mark.parametrize(
    ("stream", "expected"),
    [
        ("1..2\nok 1 same\nnot ok 2 same", {"same": "pass", "same (2)": "fail"}),
        ("ok\nnot ok\n1..2", {"#1": "pass", "#2": "fail"}),
        ("1..2\nnot ok 1 a # TODO later\nok 2 b # todo", {"a": "skip", "b": "pass"}),
        ("1..2\nok 1 a # Skipped: no disk\nnot ok 2 b # skipper", {"a": "skip", "b # skipper": "fail"}),
        ("1..1\nnot ok 1 - a \\# SKIP", {"a # SKIP": "fail"}),
        ("1..1\nnot ok 1 slow # timeout after 2s", {"slow": "timeout"}),
        ("1..1\nok 1 a\n  ---\n  text: |\n    not ok 2\n    Bail out!\n  ...", {"a": "pass"}),
        ("1..1\nok 1 a\n1..1\nok 1 b\nok 1 c\n1..1", {"a": "pass", "b": "pass", "c": "pass"}),
        ("ok 1 a\n1..1\nok 1 b\n1..1", {"a": "pass", "b": "pass"}),
        ("building\nok\n1..1\nok 1 a\nok\nok done", {"a": "pass"}),
        ("1..0 # SKIP no network", {}),
    ],
)
def test_whole_streams(project, stream, expected):
    report = parse(project, stream)
    assert (by_name(report), problems(report)) == (expected, [])


@pytest.mark.parametrize(
    "stream",
    [
        "1..2\nok 1",
        "1..2\nok 1\nok",
        "1..2\nok 1\nok 1",
        "1..1\nok 1\nok 2",
        "ok 1\nok 2",
        "TAP version 13",
        "1..1\nok 1\nBail out! no database",
        "1..2\nok 1\n1..1\nok 1",
    ],
)
def test_streams_that_break_their_plan(project, stream):
    assert kinds(parse(project, stream)) == ["incomplete"]


def test_subtests_before_or_after_their_parent(project):
    inner = "    ok 1 - x\n    not ok 2 - y\n    1..2\n"
    for stream in f"{inner}not ok 1 - a\n1..1", f"not ok 1 - a {{\n{inner}}}\n1..1":
        assert subtests(parse(project, stream), "a") == {"a/x": "pass", "a/y": "fail"}
    assert kinds(parse(project, f"{inner}ok 1 - a\n1..1")) == ["outside_test"]


def test_subtests_that_stopped_early_cannot_account_for_the_failure(project):
    assert subtests(parse(project, "    1..2\n    not ok 1 - x\nnot ok 1 - a\n1..1"), "a") == {}


@pytest.mark.skipif(not shutil.which("prove"), reason="needs Perl's prove")
def test_prove(project):
    project.write("t/a.t", 'use Test::More; ok 1, "a"; subtest s => sub { ok 0, "in" }; done_testing;')
    project.write("t/b.t", 'use Test::More skip_all => "not here";')
    project.write("t/c.t", 'use Test::More tests => 1; ok 1, "a"; exit 3;')
    project.write("t/d.t", 'use Test::More tests => 1; ok 1, "a";')
    report = parse(project, output_of(project, "prove", "-v"))
    assert outcomes(report) == {
        ("t/a.t", "a"): "pass",
        ("t/a.t", "s"): "fail",
        ("t/c.t", "a"): "pass",
        ("t/d.t", "a"): "pass",
    }
    assert problems(report) == [("outside_test", "t/c.t")]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_node(project):
    project.write(
        "a.test.js",
        """
        const { test, describe, it } = require("node:test");
        test("plain # name", () => {});
        test("later", { todo: true }, () => { throw new Error("no"); });
        describe("suite", () => {
            it("a", () => {});
            it("b", () => { throw new Error("wanted 2\\nok 9"); });
        });
        """,
    )
    report = parse(project, output_of(project, "node", "--test", "--test-reporter=tap"))
    assert (counts(report), problems(report)) == ((1, 1, 1, 0), [])
    assert subtests(report, "suite") == {"suite/a": "pass", "suite/b": "fail"}
    assert "wanted 2" in attempts(report, "suite")[0]["subtests"][1]["detail"]
