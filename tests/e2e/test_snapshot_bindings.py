"""The guard in pytest, Go and Rust, and snapshots through each binding."""

import re
import shutil
import sys

import pytest
from conftest import REPOSITORY
from machine import Machine, library_directory

pytestmark = pytest.mark.packaging

PYTEST = (sys.executable, "-m", "pytest", "-p", "pytest_truegreen", "--truegreen-state", "--strict-markers")


@pytest.fixture
def machine(project):
    machine = Machine(project)
    settings = f'path = ["{machine.tree}"]\ndomain = ["environment", "processes"]\nsettle = "0s"\n'
    project.write(".truegreen/config.toml", settings)
    library = library_directory()
    project.write(
        "../state/truegreen.pc",
        f"Name: truegreen\nDescription: built\nVersion: {project.truegreen('--version').stdout.split()[1]}\n"
        f"Cflags: -I{REPOSITORY}/include\nLibs: -L{library} -ltruegreen\n",
    )
    project.env |= {"PKG_CONFIG_PATH": str(project.state), "LD_LIBRARY_PATH": str(library)}
    return machine


def use_fixture(machine, name):
    fixture = REPOSITORY / "tests" / "fixtures" / "state" / name
    shutil.copytree(fixture, machine.project.root, dirs_exist_ok=True)


def blames(output):
    """Who is blamed for each file or other item."""
    found = re.findall(r"@@ \w+ (.*)\n[ E]*[-+](?:/.*/)?(.*?)(?:\[\d+\])?: ", output)
    return {subject: blame for blame, subject in found}


def test_pytest_names_tests_and_fixtures(machine):
    use_fixture(machine, "pytest")
    output = machine.project.execute(*PYTEST, "test_serial.py", expect=1).stdout
    assert blames(output) == {
        "by-test": "by test test_serial.py::test_leaks",
        "declared": "by test test_serial.py::test_declares; test test_serial.py::test_declares declared it "
        "(its job), but did not undo it",
        "by-fixture": "by fixture careless",
        "cat": "by test test_serial.py::test_orphans",
        "jobs": "by test test_serial.py::test_queues",
        "by-import": "outside any test",
    }
    assert "9 passed, 5 errors" in output


def test_pytest_is_green_on_tidy_tests_and_red_on_the_closing_check_alone(machine):
    use_fixture(machine, "pytest")
    machine.project.execute(*PYTEST, "test_serial.py", "-k", "tidy", expect=1)
    machine.project.execute(*PYTEST, "test_serial.py", "-k", "tidy")


def test_pytest_takes_a_suites_own_marker(machine):
    machine.project.write(
        "test_a.py",
        """
        import os, pytest
        @pytest.mark.modify(reason="its job")
        def test_a():
            os.environ["LEFT"] = "1"
        """,
    )
    output = machine.project.execute(*PYTEST, "-o", "truegreen_modifies_marker=modify", expect=1).stdout
    assert "declared it (its job)" in blames(output)["LEFT"]


def test_xdist_workers_name_all_that_overlapped(machine):
    use_fixture(machine, "pytest")
    output = machine.project.execute(*PYTEST, "-n", "2", "test_parallel.py", expect=1).stdout
    both = "test test_parallel.py::test_one, test test_parallel.py::test_two"
    assert blames(output) == {"left": f"by one of these, which overlapped: {both}"}


def test_snapshots_in_python(machine):
    script = """
import os, pathlib, truegreen
from truegreen import Snapshot, Verdict
Snapshot.take().save("a").require()
before = Snapshot.load("a")
before.check().require()
assert truegreen.run_guarded(["touch", os.environ["TREE"] + "/new"]).verdict == Verdict.RED
assert [item.subject for item in before.check(quick=True).items] == [os.environ["TREE"] + "/new"]
after = Snapshot.take(before)
before.add_domain("rows", lambda: {"a": "1"})
after.add_domain("rows", lambda: 1 / 0)
assert before.diff(after).verdict == Verdict.UNJUDGED
assert [name for name, _ in Snapshot.stored()] == ["a"]
Snapshot.delete("a")
assert Snapshot.stored() == []
"""
    machine.project.write(".truegreen/config.toml", f'path = ["{machine.tree}"]\ndomain = ["umask"]\n')
    machine.project.execute(sys.executable, "-c", script)


def test_go(machine):
    use_fixture(machine, "go")
    machine.project.execute("go", "mod", "edit", f"-replace=example.com/truegreen={REPOSITORY}/bindings/go")
    output = machine.project.execute("go", "test", "-count=1", "-parallel=2", ".", expect=1).stdout
    assert blames(output) == {
        "by-subtest": "by test TestParent/leaks",
        "rows": "by test TestInserts",
        "left": "by one of these, which overlapped: test TestOne, test TestTwo",
        "unguarded": "outside any test",
    }
    assert not re.search("FAIL: Test(Tidy|Snapshots)", output)
    machine.project.env["NO_MAIN"] = "1"
    (machine.tree / "by-subtest").unlink()
    output = machine.project.execute("go", "test", "-count=1", "-run=Parent|Tidy", ".", expect=1).stdout
    assert blames(output) == {"by-subtest": "by test TestParent/leaks"}


def test_rust(machine):
    use_fixture(machine, "rust")
    machine.project.write(
        "Cargo.toml",
        '[package]\nname = "guarded"\nedition = "2021"\n[lib]\npath = "lib.rs"\ndoctest = false\n'
        f'[dependencies]\ntruegreen = {{ path = "{REPOSITORY}/bindings/rust/truegreen" }}\n',
    )
    shutil.copy(REPOSITORY / "Cargo.lock", machine.project.root)

    def cargo_test(name, expect):
        done = machine.project.execute("cargo", "test", "--", "--test-threads=1", name, expect=expect)
        return done.stdout + done.stderr

    assert "2 passed" in cargo_test("tidy", 0)
    output = cargo_test("leak", 101)
    assert blames(output) == {"by-test": "by test leaks", "unguarded": "outside any test"}
    assert "1 passed; 1 failed" in output


def test_a_fixture_may_lift_a_wider_fixtures_change_for_a_while(machine):
    suite = """
        import os, pytest
        @pytest.fixture(scope="module")
        def env():
            os.environ["X"] = "1"; yield; del os.environ["X"]
        @pytest.fixture
        def no_x(env, monkeypatch): monkeypatch.delenv("X")
        def test_a(no_x): pass
        def test_last(env): pass
        """
    machine.project.write("test_a.py", suite)
    machine.project.execute(*PYTEST)
