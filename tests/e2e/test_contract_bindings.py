"""The documented stores, and what is particular to the contracts in Python."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from collections import defaultdict
from pathlib import Path

import pytest
import truegreen as tg
from conftest import REPOSITORY

pytestmark = pytest.mark.packaging

EXAMPLES = REPOSITORY / "docs/examples/contracts"


@pytest.fixture
def postgres_url():
    """A server of our own on loopback. It will not run as root."""
    programs = (
        Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).resolve().parent
    )
    user = "nobody" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        as_user = {"user": user, "cwd": folder}
        create = ["--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C"]
        subprocess.run([programs / "initdb", "data", *create], check=True, **as_user)
        address = ["-h", "127.0.0.1", "-p", str(port)]
        settings = ["-k", "", "-c", "fsync=off", "-c", "log_min_messages=fatal"]
        with subprocess.Popen(
            [programs / "postgres", "-D", "data", *address, *settings], **as_user
        ) as server:
            try:
                while subprocess.run([programs / "pg_isready", "-q", *address], check=False).returncode:
                    assert server.poll() is None
                    time.sleep(0.1)
                yield f"postgres://test@127.0.0.1:{port}/postgres?sslmode=disable"
            finally:
                server.send_signal(signal.SIGQUIT)


@pytest.fixture
def installed(project):
    library = REPOSITORY / "build/prefix/lib"
    project.env |= {"PKG_CONFIG_PATH": str(library / "pkgconfig"), "LD_LIBRARY_PATH": str(library)}
    return project


def test_postgresql_passes_from_go(installed, postgres_url):
    installed.env["TEST_DATABASE_URL"] = postgres_url
    output = installed.execute("go", "test", "-count=1", "-v", cwd=EXAMPLES / "go").stdout
    for name in (
        "TestStepStore/concurrent-callers",
        "TestStepStore/reopen",
        "TestSessionStore/random-sequences",
    ):
        assert f"--- PASS: {name}" in output
    assert "refused an id that is no UUID" in output
    assert "warning" not in output


@pytest.mark.full
def test_sqlite_passes_from_rust(installed):
    done = installed.execute("cargo", "test", "--locked", "--lib", cwd=EXAMPLES / "rust")
    assert "2 passed" in done.stdout


def test_sqlite_passes_from_pytest(project):
    shutil.copytree(EXAMPLES / "python", project.root, dirs_exist_ok=True)
    output = project.execute(sys.executable, "-m", "pytest", "-v", "-W", "error::UserWarning").stdout
    assert "TestSteps::test_concurrent_callers PASSED" in output
    assert "TestSessions::test_finalize PASSED" in output
    assert "SKIPPED" not in output


class Lists:
    def __init__(self, fault):
        self.fault = fault
        self.steps = defaultdict(list)

    def append(self, step):
        if self.fault == "race":
            steps = [*self.steps[step.session], step]
            time.sleep(1e-5)
            self.steps[step.session] = steps
        elif self.fault == "interrupt":
            raise KeyboardInterrupt
        else:
            self.steps[step.session].append(step)

    def last_n(self, session, n):
        steps = self.steps[session]
        return steps if self.fault == "own list" and n >= len(steps) else steps[-n:]


class Harness(tg.StepStoreContract):
    def __init__(self, fault):
        self.new_store = lambda: Lists(fault)


@pytest.mark.parametrize(
    ("fault", "case", "kind"),
    [("race", "concurrent-callers", "lost-append"), ("own list", "oldest-first", "aliased-buffer")],
)
def test_a_fault_that_only_a_caller_in_the_process_can_see(fault, case, kind):
    Harness(None).check(case=[case]).require()
    for seed in range(20):
        assert Harness(fault).check(case=[case], seed=seed).items[0].kind == kind


def test_a_case_fails_or_skips_as_a_test():
    with pytest.raises(tg.CheckFailedError, match="its own buffers"):
        Harness("own list").test_oldest_first()
    with pytest.raises(unittest.SkipTest, match="no reopen hook"):
        Harness(None).test_reopen()
    with pytest.raises(tg.CheckFailedError, match="needs a method new_store"):
        tg.StepStoreContract().test_oldest_first()


@pytest.mark.parametrize("case", ["newest-n", "concurrent-callers"])
def test_an_interrupt_is_no_refusal(case):
    with pytest.raises(KeyboardInterrupt):
        Harness("interrupt").check(case=[case])


def test_adapters_and_histories():
    assert tg.check_store_adapter("step-store", ["cat"], case=["newest-n"]).verdict == tg.Verdict.RED
    write = tg.HistoryCall(0, 1, written=0)
    assert tg.check_linearizable(tg.HistoryKind.LOG, [write, tg.HistoryCall(2, 3, read=[0])])
    assert not tg.check_linearizable(tg.HistoryKind.LOG, [write, tg.HistoryCall(2, 3)])
