"""What is particular to the Python binding. The scenarios cover what it shares with the others."""

import json
import os
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest
import truegreen as tg

pytestmark = pytest.mark.packaging

TAP = ["sh", "-c", "echo 1..1; echo ok 1"]
SLOW = ["sh", "-c", "echo started; exec sleep 300"]


@pytest.fixture
def options(project):
    return {"directory": project.root, "cache_dir": project.cache}


def test_errors_are_also_pythons_own(options):
    with pytest.raises(FileNotFoundError, match=r"missing\.xml"):
        tg.Report.read("missing.xml", **options)
    with pytest.raises(ValueError, match="retrys"):
        tg.run(TAP, retrys=1, **options)
    with pytest.raises(TypeError):
        tg.run("go test", **options)


def test_red_findings_are_false_and_can_be_raised(options):
    green = tg.run(TAP, retry_budget=timedelta(seconds=1), variant={"db": "x"}, **options)
    green.require()
    assert green.counters["passed"] == 1
    red = tg.run(["false"], **options)
    assert not red
    assert json.loads(red.render(tg.Format.JSON))["verdict"] == "red"
    with pytest.raises(AssertionError, match="exit-status") as raised:
        red.require()
    assert raised.value.findings.items[0].severity is tg.Severity.ERROR


def test_long_lists_are_lazy_and_end_with_their_owner():
    with tg.ReportReader() as reader:
        reader.feed(b"1..3000\n" + b"".join(b"ok %d - t%d\n" % (n, n) for n in range(1, 3001)))
        report = reader.finish()
    with report:
        tests = report.tests
        assert [test.name for test in tests] == [f"t{n}" for n in range(1, 3001)]
        assert [test.name for test in (tests[-1], *tests[1:3])] == ["t3000", "t2", "t3"]
        with pytest.raises(IndexError):
            tests[3000]
        kept = tests[7]
    assert kept.name == "t8"
    with pytest.raises(tg.ArgumentError, match="closed"):
        tests[0]


def test_every_field_of_an_observation_survives(options):
    failure = tg.Observation("p", "t", "f", tg.Outcome.FAIL, "hunt", "é\n", "tree", 1700000000, 1.5)
    journal = tg.Journal.open(**options)
    journal.record(iter([failure]))
    assert list(journal.load()) == [failure]
    odd_bytes = failure._replace(outcome=tg.Outcome.PASS, detail="\udcff")
    [flake] = tg.Flakes.detect([failure, odd_bytes])
    assert (flake.passes, flake.fails, flake.evidence[0].detail) == (1, 1, "é\n")
    with pytest.raises(TypeError):
        journal.record([failure._replace(test=5)])


def test_every_field_of_a_quarantine_entry_survives(project, options):
    added, expires = datetime(2020, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
    entry = tg.QuarantineEntry("p", "t", "note", "team", "T-1", {"db": "x"}, added, expires)
    with tg.Quarantine.edit(**options) as quarantine:
        assert quarantine.add(entry, tg.QuarantineEntry("p", "u", expires=timedelta(days=1))) == 2
        quarantine.save()
        still_referenced = quarantine._pointer
    tg.Quarantine.edit(**options).close()
    del still_referenced
    loaded = tg.Quarantine.load(project.root / ".truegreen/flaky-tests.json")
    assert loaded.entries()[0] == entry
    assert loaded.entries()[1].expires > datetime.now(UTC)
    assert loaded.contains("p", "t", {"db": "x"})
    assert ("p", "t") not in loaded


def test_other_threads_run_during_a_call_and_can_cancel_it(options):
    cancel = tg.Cancel()

    def cancel_after_output():
        while cancel.progress == 0:
            os.sched_yield()
        cancel.request()

    threading.Thread(target=cancel_after_output).start()
    assert tg.run(SLOW, cancel=cancel, **options).verdict is tg.Verdict.UNJUDGED


def test_ctrl_c_stops_the_runner_and_raises(project):
    script = f"import truegreen; truegreen.run({SLOW!r}, stream_fd=1)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=project.root, env=project.env, **pipes, **restore
    ) as process:
        assert process.stdout.readline() == "started\n"
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
