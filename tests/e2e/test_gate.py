"""`truegreen gate` on reports that something else made."""

import json
import xml.etree.ElementTree as ET

import pytest
from conftest import REPOSITORY
from gating import GO_BROKEN, GO_OK, flakes, go_package, kinds, quarantine

TRAPS = REPOSITORY.parent / "shared" / "data" / "report-traps"
TRAP_EXIT_CODES = {"ctest": 8, "pytest": 2, "go-attr": 0}


def junit(project, file="report.xml", **outcomes):
    cases = "".join(
        f'<testcase classname="p" name="{name}">{body}</testcase>' for name, body in outcomes.items()
    )
    path = project.state / file
    path.write_text(f'<testsuite name="s">{cases}</testsuite>')
    return path


def gate(project, code, *words, expect):
    return project.json("gate", "--exit-code", code, *words, expect=expect)


FAIL = "<failure/>"


def test_the_exit_status_and_the_report_must_both_be_clean(project):
    gate(project, 0, junit(project, a=""), expect=0)
    assert kinds(gate(project, 1, junit(project, a=""), expect=1)) == ["exit-status"]
    assert kinds(gate(project, 0, junit(project, a=FAIL), expect=1)) == ["failed"]
    assert kinds(gate(project, 0, junit(project, a="<skipped/>"), expect=1)) == ["no-tests"]
    gate(project, 0, "missing.xml", expect=2)
    gate(project, "zero", junit(project, a=""), expect=2)


def test_an_excused_failure_explains_an_exit_only_by_opt_in(project):
    quarantine(project, "p", "a")
    report = junit(project, a=FAIL, b="")
    gate(project, 0, report, expect=0)
    assert kinds(gate(project, 1, report, expect=1)) == ["broken", "unconfirmed"]
    gate(project, 1, "--allow-unconfirmed", report, expect=0)
    gate(project, 137, "--allow-unconfirmed", report, expect=1)


@pytest.mark.parametrize(
    ("fields", "flags", "status"),
    [
        ({"expiresUnix": 1}, (), 1),
        ({"variant": {"db": "a"}}, (), 1),
        ({"variant": {"db": "a"}}, ("--variant", "db=a"), 0),
        ({"package": "other"}, (), 1),
    ],
)
def test_an_entry_excuses_only_while_and_where_it_applies(project, fields, flags, status):
    entry = {"package": "p", "test": "a"} | fields
    project.write(".assay/flaky-tests.json", json.dumps({"version": 1, "tests": [entry]}))
    assert gate(project, 0, *flags, junit(project, a=FAIL), expect=status)["excused"] == 1 - status


def test_the_journal_never_excuses(project):
    gate(project, 0, junit(project, a=""), expect=0)
    gate(project, 1, junit(project, a=FAIL), expect=1)
    assert flakes(project) == {("p", "a")}
    gate(project, 0, junit(project, a=FAIL), expect=1)


def test_other_code_another_selection_or_an_old_report_is_no_flake(project):
    failing = junit(project, "failing.xml", a=FAIL, b="")
    gate(project, 1, failing, expect=1)
    gate(project, 0, junit(project, a=""), expect=0)
    project.write("code.c", "fixed")
    gate(project, 1, failing, expect=1)
    gate(project, 0, junit(project, a="", b=""), expect=0)
    assert flakes(project) == set()


def test_a_cached_pass_needs_a_real_one(project):
    project.write("go.mod", "module ex\n\ngo 1.22\n")
    project.write(
        "a_test.go", f'package a\nimport "testing"\n// {project.root}\nfunc TestA(t *testing.T) {{}}\n'
    )
    real, cached = project.state / "real.json", project.state / "cached.json"
    for report in (real, cached):
        report.write_text(project.execute("go", "test", "-json", "./...").stdout)
    assert kinds(gate(project, 0, cached, expect=1)) == ["cached"]
    gate(project, 0, real, expect=0)
    gate(project, 0, cached, expect=0)


def test_the_merged_junit_agrees_with_the_verdict(project):
    go_package(project, "a", GO_OK, GO_BROKEN)
    merged = project.state / "merged.xml"
    command = ("--junit", merged, "--", "go", "test", "./...")
    project.truegreen("run", *command, expect=1)
    assert len(ET.parse(merged).findall(".//failure")) == 1
    quarantine(project, "ex/a", "TestBroken")
    project.truegreen("run", *command)
    assert [len(ET.parse(merged).findall(f".//{tag}")) for tag in ("failure", "error", "skipped")] == [
        0,
        0,
        1,
    ]
    project.truegreen("run", "--junit", merged, "--", "true", expect=1)
    assert project.json("parse", merged)["problems"]


@pytest.mark.parametrize("trap", sorted(TRAPS.glob("*")), ids=lambda path: path.name)
def test_no_public_trap_is_green_even_with_every_failure_excused(project, trap):
    code = next((code for prefix, code in TRAP_EXIT_CODES.items() if trap.name.startswith(prefix)), 1)
    for test in project.json("parse", trap)["tests"]:
        quarantine(project, test["package"], test["test"])
    gate(project, code, trap, expect=min(code, 1))
    # These two hide nothing, so the opt-in rightly passes them.
    if trap.name not in ("go-count3.jsonl", "go-no-newline.txt"):
        gate(project, code, "--allow-unconfirmed", trap, expect=min(code, 1))


def test_several_reports_are_one_run(project):
    reports = junit(project, "a.xml", a=""), junit(project, "b.xml", b=FAIL)
    assert gate(project, 1, *reports, "--no-cache", expect=1)["passed"] == 1
    assert len(project.json("parse", *reports)["tests"]) == 2
