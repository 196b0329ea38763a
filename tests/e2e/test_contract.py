"""Store contracts through the adapter protocol."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import COMMAND, REPOSITORY

ADAPTER = [sys.executable, "-IS", REPOSITORY / "tests/fixtures/stores/adapter.py"]
EXAMPLES = REPOSITORY / "docs/examples/contracts"

# The contract, the fault, words of the cause, and the length of the smallest failing sequence.
PROMISED = [
    ("step", "newest-first", "newest step first", 3),
    ("step", "oldest-n", "oldest n steps", 3),
    ("step", "dropped-tool-arguments", "tool_args was dropped", 2),
    ("step", "no-session-filter", "does not filter", 2),
    ("step", "order-by-time", "by their time", 3),
    ("step", "order-by-index", "by their index", 3),
    ("step", "order-by-index-as-text", "by their index", 3),
    ("step", "100-row-cap", "at most 100 steps", 102),
    ("step", "limit-before-filter", "before the session filter", 3),
    ("step", "unique-index", "UNIQUE constraint", 2),
    ("step", "ids-without-case", "without regard to case", 2),
    ("step", "ids-as-like-patterns", "LIKE", 2),
    ("step", "cut-at-nul", "at a NUL", 2),
    ("step", "emoji-lost", "emoji", 2),
    ("step", "cut-at-65535-bytes", "cut at 65535 bytes", 2),
    ("step", "token-fields-dropped", "prompt_tokens was dropped", 2),
    ("step", "lost-on-reopen", "reopening", 3),
    ("session", "get-creates", "get created the session", 2),
    ("session", "get-fails-on-unknown-id", "no rows", 1),
    ("session", "second-update-ignored", "was ignored", 3),
    ("session", "finalize-wipes-data", "finalize wiped", 3),
    ("session", "integers-through-a-double", "through a double", 2),
    ("session", "update-merges", "replace it whole", 3),
    ("session", "stale-read-cache", "a cache", 3),
]
EITHER = """ids-without-case ids-as-like-patterns ids-as-prefixes ids-cut ids-as-file-names
    no-session-filter emoji-lost refuses-emoji cut-at-65535-bytes cut-within-a-character cut-at-1-mib
    integers-through-a-double floats-rounded null-members-dropped encoded-twice stale-read-cache
    lost-on-reopen reset-keeps-data"""
STEP_ONLY = """order-by-time-stable 1000-row-cap upsert-by-index normalised trimmed summary-without-arguments
    counts-in-16-bits durations-dropped repeats-ignored last-write-lost-on-reopen"""
SESSION_ONLY = "null-ignored exists-needs-data finalize-only-once deletes-before-refusing,refuses-extremes"
OTHERS = [("step", fault) for fault in f"{EITHER} {STEP_ONLY}".split()]
OTHERS += [("session", fault) for fault in f"{EITHER} {SESSION_ONLY}".split()]
HABITS = [
    "reformats-json,sets-the-time,omits-zeros,finalize-creates,blank-is-an-object",
    "uuids-only,foreign-key,refuses-extremes,row-before-data,finalize-needs-a-session",
]


def check(project, contract, traits, *flags, expect):
    return project.json(
        "contract", f"{contract}-store", *flags, "--", *ADAPTER, *traits.split(","), expect=expect
    )


def kinds(report, severity):
    return {finding["kind"] for finding in report["findings"] if finding["severity"] == severity}


@pytest.mark.parametrize(("contract", "fault", "cause", "length"), PROMISED, ids=[row[1] for row in PROMISED])
def test_a_fault_is_caught_shrunk_and_explained(project, contract, fault, cause, length):
    first = check(project, contract, fault, "--shrink-time", "10m", expect=1)["findings"][0]
    assert cause in first["message"]
    assert f"Seed 1; shrunk to {length} operation" in first["message"]
    assert "- expected" in first["diff"]
    assert "+ actual" in first["diff"]


@pytest.mark.full
@pytest.mark.parametrize(("contract", "fault"), [row[:2] for row in PROMISED])
def test_a_fault_is_caught_under_every_seed(project, contract, fault):
    for seed in range(2, 21):
        assert check(project, contract, fault, "--seed", seed, "--shrink-time", "0s", expect=1)["failed"] > 0


@pytest.mark.full
@pytest.mark.parametrize(("contract", "fault"), OTHERS)
def test_other_faults_are_caught(project, contract, fault):
    assert check(project, contract, fault, "--shrink-time", "0s", expect=1)["failed"] > 0


@pytest.mark.parametrize(("contract", "fault"), [("step", "order-by-time"), ("session", "update-merges")])
def test_random_sequences_alone_catch_a_fault_and_repeat_with_their_seed(project, contract, fault):
    flags = ["--case", "random-sequences", "--seed", "7", "--shrink-time", "10m"]
    report = check(project, contract, fault, *flags, expect=1)
    assert "Seed 7; shrunk to 3 operations" in report["findings"][0]["message"]
    assert check(project, contract, fault, *flags, expect=1) == report


@pytest.mark.parametrize("contract", ["step", "session"])
@pytest.mark.parametrize("habits", HABITS)
@pytest.mark.parametrize(
    "seeds", [[1], pytest.param(range(2, 21), marks=pytest.mark.full)], ids=["one", "all"]
)
def test_a_correct_store_raises_no_alarm(project, contract, habits, seeds):
    for seed in seeds:
        report = check(project, contract, habits, "--seed", seed, expect=0)
        assert not kinds(report, "warning")
        assert ("refused" in kinds(report, "note")) == ("refuses-extremes" in habits)


def test_a_missing_hook_is_named(project):
    check(project, "step", "no-hooks,lost-on-reopen", "--case", "reopen", expect=2)
    cases = ("--case", "reopen", "--case", "random-sequences", "--sequences", "1")
    report = check(project, "step", "no-hooks,lost-on-reopen", *cases, expect=0)
    assert (report["passed"], report["skipped"]) == (1, 1)
    assert any("no reopen hook" in finding["message"] for finding in report["findings"])


def test_a_waiver_covers_only_its_own_fields(project):
    flags = ["--case", "every-field", "--no-durations"]
    assert kinds(check(project, "step", "durations-dropped", *flags, expect=0), "note") == {"waived"}
    check(project, "step", "token-fields-dropped", *flags, expect=1)
    project.write(".truegreen/config.toml", "no-token-counts = true\n")
    check(project, "step", "token-fields-dropped", *flags, expect=0)
    check(project, "step", "dropped-tool-arguments", *flags, expect=1)


def test_a_crash_is_unjudged_but_keeps_what_was_found(project):
    done = project.truegreen("contract", "step-store", "--", *ADAPTER, "crashes-at-nul", expect=2)
    assert "the store crashed" in done.stderr
    assert "exited with status 1" in done.stdout
    assert kinds(check(project, "step", "crashes-at-nul,newest-first", expect=1), "error") == {
        "wrong-order",
        "unjudged",
    }


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("exit 0", "exited with status 0"),
        ("exec no-such-adapter", "exited with status 127"),
        ("echo starting up; cat", "logs belong on standard error"),
        ("while read -r l; do printf '{}\\n{}\\n'; done", "not one JSON object"),
        ("while read -r l; do echo '{\"unsupported\":true}'; done", "reset is not optional"),
        ('while read -r l; do echo \'{"error":"no database"}\'; done', "no database"),
        ("while read -r l; do echo '{\"data\":{}}'; done", "raw JSON travels as a string"),
        ("exec cat /dev/zero", "longer than"),
    ],
)
def test_a_broken_adapter_is_unjudged(project, script, words):
    report = project.json("contract", "session-store", "--", "sh", "-c", script, expect=2)
    assert words in report["findings"][0]["message"]


@pytest.mark.parametrize("script", ["exec cat", "while read -r l; do printf '\\357\\273\\277{}\\r\\n'; done"])
def test_an_adapter_that_stores_nothing_is_red(project, script):
    project.json("contract", "step-store", "--case", "newest-n", "--", "sh", "-c", script, expect=1)


def test_an_adapter_that_hangs_is_ended(project):
    script = 'echo $$ >"$STATE/pid"; exec sleep 600'
    report = project.json(
        "contract", "step-store", "--reply-timeout", "1s", "--", "sh", "-c", script, expect=2
    )
    assert "flush" in report["findings"][0]["message"]
    with pytest.raises(ProcessLookupError):
        os.kill(int((project.state / "pid").read_text()), 0)


def test_an_interrupt_ends_the_adapter(project):
    script = 'echo $$ >"$STATE/new"; mv "$STATE/new" "$STATE/pid"; exec sleep 600'
    words = [COMMAND, "contract", "step-store", "--json", "--", "sh", "-c", script]
    with subprocess.Popen(words, cwd=project.root, env=project.env, stdout=subprocess.PIPE) as running:
        while not (project.state / "pid").exists():
            assert running.poll() is None
            time.sleep(0.01)
        running.send_signal(signal.SIGINT)
        assert json.loads(running.communicate()[0])["verdict"] == "unjudged"
    with pytest.raises(ProcessLookupError):
        os.kill(int((project.state / "pid").read_text()), 0)


def test_usage_errors_say_what_there_is(project):
    assert "session-store" in project.truegreen("contract", "queue", "--", "cat", expect=2).stderr
    assert "no adapter command" in project.truegreen("contract", "step-store", expect=2).stderr


@pytest.mark.full
def test_the_session_store_of_openai_agents_passes(project):
    adapter = EXAMPLES / "adapter/openai_agents_adapter.py"
    python = os.environ.get("OPENAI_AGENTS_PYTHON", REPOSITORY / "build/tools/openai-agents/bin/python")
    report = project.json("contract", "step-store", "--", python, adapter)
    assert (report["failed"], report["skipped"]) == (0, 1)
