"""`truegreen run` around commands that it does not know, and how it treats processes and output."""

import json
import os
import signal
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from conftest import COMMAND
from gating import GO_OK, counts, found, go_package, kinds, quarantine, run

PASSING = "printf '1..1\\nok 1 - fine\\n'"
JUNIT = '<testsuite name="s"><testcase classname="c" name="t"/></testsuite>'
SUITE = """
echo 1..2
echo "ok 1 - fine"
case "$TRUEGREEN_SKIP" in *bad*) echo "ok 2 - bad # SKIP"; exit "${HIDDEN:-0}" ;; esac
echo "not ok 2 - bad"
exit 1
"""


def shell(script):
    return ("--", "sh", "-c", script)


def is_alive(pid_file):
    try:
        return (
            Path(f"/proc/{int(pid_file.read_text())}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        )
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_silence_and_an_unexplained_exit_are_red(project):
    run(project, *shell(PASSING), expect=0)
    assert kinds(run(project, "--", "true", expect=1)) == ["no-tests"]
    assert kinds(run(project, *shell(f"{PASSING}; exit 3"), expect=1)) == ["exit-status"]
    assert kinds(run(project, *shell(f"{PASSING}; kill -KILL $$"), expect=1)) == ["exit-status"]


def test_what_cannot_start_is_unjudged(project):
    assert "no-such-program" in run(project, "--", "no-such-program", expect=2)["findings"][0]["message"]
    assert run(project, expect=2)["verdict"] == "unjudged"
    project.write(".truegreen/flaky-tests.json", "{ not json")
    assert "flaky-tests.json" in project.truegreen("run", *shell(PASSING), expect=2).stderr


def test_only_reports_written_by_this_run_are_read(project):
    project.write("out/old.xml", JUNIT)
    assert "incomplete" in kinds(run(project, "--report", "out/*.xml", "--", "true", expect=1))
    project.write("out/old.xml", JUNIT.replace('name="t"/>', 'name="stale"><failure/></testcase>'))
    for _ in range(2):
        result = run(project, "--report", "out/*.xml", *shell(f"echo '{JUNIT}' >out/new.xml"), expect=0)
        assert (counts(result), kinds(result)) == ((1, 0, 0), [])


def test_an_excused_failure_needs_a_skip_template_or_an_opt_in(project):
    project.write("suite.sh", SUITE)
    command = ("--package", "p", "--", "sh", "suite.sh")
    quarantine(project, "p", "bad")
    assert kinds(run(project, *command, expect=1)) == ["broken", "unconfirmed"]
    assert kinds(run(project, "--allow-unconfirmed", *command, expect=0)) == ["broken", "unconfirmed"]
    assert "incomplete" in kinds(run(project, "--skip-template", "true", *command, expect=1))

    project.write(".truegreen/config.toml", 'skip-template = "sh suite.sh"\n')
    assert kinds(run(project, *command, expect=0)) == ["broken"]
    project.env["HIDDEN"] = "1"
    assert kinds(run(project, *command, expect=1)) == ["broken", "exit-status"]


def test_go_behind_a_script_is_run_afresh_when_its_cache_is_unproven(project):
    project.write("go.mod", "module ex\n\ngo 1.22\n")
    project.write(
        "a_test.go", f'package a\nimport "testing"\n// {project.root}\nfunc TestA(t *testing.T) {{}}\n'
    )
    project.execute("go", "test", "-v", "./...")
    assert "afresh" in project.truegreen("run", *shell("go test -v ./...")).stdout
    assert "afresh" not in project.truegreen("run", *shell("go test -v ./...")).stdout


def test_a_runner_is_recognised_behind_env(project):
    go_package(project, "a", GO_OK)
    assert counts(run(project, "--", "env", "CGO_ENABLED=0", "go", "test", "./...", expect=0)) == (1, 0, 0)


def test_no_child_is_left_behind(project):
    script = "sleep 300 & echo $! >$STATE/near; setsid sleep 300 >/dev/null 2>&1 & echo $! >$STATE/far; "
    run(project, *shell(script + PASSING), expect=0)
    assert not is_alive(project.state / "near")
    assert not is_alive(project.state / "far")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_output_streams_and_a_signal_is_forwarded(project, number):
    script = f"trap 'echo >$STATE/told; exit 0' {number.name[3:]}; "
    script += f"sleep 300 & echo $! >$STATE/pid; {PASSING}; wait"
    with subprocess.Popen(
        [COMMAND, "run", "--json", *shell(script)],
        cwd=project.root,
        env=project.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stderr.readline() == b"1..1\n"
        process.send_signal(number)
        output, _ = process.communicate(timeout=60)
    assert (process.returncode, json.loads(output)["verdict"]) == (2, "unjudged")
    assert (project.state / "told").exists()
    assert not is_alive(project.state / "pid")
    assert project.truegreen("journal", "export").stdout == ""


def test_names_and_output_stay_text_and_output_stays_private(project):
    name = "<img src=x> [a](b) `c` $(touch owned) \x1b[2J"
    report = project.state / "r.tap"
    report.write_text(f"1..1\nnot ok 1 - {name}\n  ---\n  message: hunter2 ]]> <b>\n  ...\n")
    summary, junit = project.state / "summary.md", project.state / "junit.xml"
    summary.write_text("earlier\n")
    project.env["GITHUB_STEP_SUMMARY"] = str(summary)
    text = project.truegreen("gate", "--exit-code", "1", "--junit", junit, report, expect=1).stdout
    markdown = summary.read_text()
    assert markdown.startswith("earlier\n")
    assert "truegreen: red" in markdown
    assert not any(raw in markdown for raw in ("<img", "[a](b)", "\x1b", "hunter2"))
    assert "\x1b" not in text
    assert "hunter2" not in text
    assert ET.parse(junit).find(".//testcase").get("name").startswith("<img src=x>")
    assert "hunter2" in project.truegreen("gate", "--exit-code", "1", "--details", report, expect=1).stdout


def test_gradual_adoption_keeps_findings_visible(project):
    result = run(project, "--report-only", "--", "true", expect=0)
    assert (result["verdict"], kinds(result)) == ("red", ["no-tests"])
    project.write(
        ".truegreen/config.toml", '[[accept]]\nkind = "no-tests"\nsubject = "*"\nreason = "empty shard"\n'
    )
    [finding] = run(project, "--", "true", expect=0)["findings"]
    assert (finding["severity"], finding["accepted"]) == ("warning", "empty shard")
    assert ("exit-status", "the run") in found(run(project, "--", "false", expect=1))


def test_an_unusable_cache_warns_and_changes_no_verdict(project):
    project.env["TRUEGREEN_CACHE_DIR"] = os.devnull + "/cache"
    assert kinds(run(project, *shell(PASSING), expect=0)) == ["journal"]
    assert kinds(run(project, "--no-cache", *shell(PASSING), expect=0)) == []


def test_a_full_disk_warns_and_loses_nothing_stored(project):
    run(project, *shell(PASSING), expect=0)
    stored = project.truegreen("journal", "export").stdout
    limited = project.execute("prlimit", "--fsize=1", COMMAND, "run", "--json", *shell(PASSING))
    assert kinds(json.loads(limited.stdout)) == ["journal"]
    assert project.truegreen("journal", "export").stdout == stored
