"""`truegreen run` around the real pytest."""

import sys
import textwrap

import pytest
from gating import counts, flakes, forget_runs, found, kinds, quarantine, run, times_run

PYTEST = ("--", sys.executable, "-m", "pytest")
HEADER = """
import os, random, pytest

def nth(name):
    with open(os.path.join(os.environ["STATE"], name), "a") as file:
        file.write("x")
        return file.tell()
"""
OK = "def test_ok(): nth('ok')"
FLAKY = "def test_flaky(): assert nth('flaky') > 1"
BROKEN = "def test_broken(): assert nth('broken') == 0"


def module(project, *parts, name="tests/test_a.py"):
    project.write(name, "\n".join(textwrap.dedent(part) for part in (HEADER, *parts)) + "\n")


def test_counts_and_names_are_those_of_pytests_junit(project):
    module(
        project,
        OK,
        """
        class TestGroup:
            @pytest.mark.parametrize("x", ["a/b.py", "c::d", "é"])
            def test_param(self, x): assert x != "c::d"
        @pytest.mark.xfail
        def test_expected(): assert False
        @pytest.fixture
        def leaky():
            yield
            raise OSError
        def test_teardown(leaky): pass
        """,
    )
    project.write("tests/test_absent.py", "import pytest\npytest.importorskip('no_such_module')\n")
    ours = project.state / "ours.xml"
    result = run(project, "--junit", ours, *PYTEST, "--junitxml=theirs.xml", expect=1)
    theirs = project.json("parse", "theirs.xml")
    assert counts(result) == counts(theirs) == (3, 2, 2)
    assert kinds(result) == ["failed", "failed"]

    def names(report):
        return sorted((test["package"], test["test"]) for test in report["tests"])

    assert names(project.json("parse", ours)) == names(theirs)


@pytest.mark.parametrize("workers", [(), ("-n", "2")])
def test_a_flake_is_found_then_excused(project, workers):
    module(project, OK, FLAKY)
    assert found(run(project, *PYTEST, *workers, expect=1)) == {("flaky", "tests.test_a test_flaky")}
    assert flakes(project) == {("tests.test_a", "test_flaky")}
    forget_runs(project)
    quarantine(project, "tests/test_a.py", "test_flaky")
    assert kinds(run(project, *PYTEST, *workers, expect=0)) == ["quarantined"]


def test_a_victim_in_another_module_is_order_dependent(project):
    module(project, "def test_polluter(): os.environ['DIRTY'] = '1'")
    module(project, "def test_victim(): assert 'DIRTY' not in os.environ", name="tests/test_b.py")
    assert kinds(run(project, "--flaky", "pass", *PYTEST, "--ff", expect=1)) == ["order-dependent"]
    run(project, *PYTEST, "tests/test_b.py", expect=0)
    assert flakes(project) == set()


def test_a_replay_keeps_a_random_order_and_its_seed(project):
    log = "with open(os.environ['STATE'] + '/log', 'a') as f: print(n, random.random(), file=f)"
    module(project, FLAKY, f"@pytest.mark.parametrize('n', range(8))\ndef test_log(n):\n    {log}")
    del project.env["PYTEST_ADDOPTS"]
    run(project, *PYTEST, expect=1)
    lines = (project.state / "log").read_text().splitlines()
    assert lines[:8] == lines[8:]


@pytest.mark.parametrize("stop", [("-x",), ("--sw",), ("-x", "-n", "1")])
def test_what_stopping_early_left_out_is_run(project, stop):
    quarantine(project, "tests.test_a", "test_broken")
    module(project, BROKEN, OK)
    assert counts(run(project, "--retries", "0", *PYTEST, *stop, expect=0)) == (1, 1, 0)
    module(project, BROKEN, OK, "def test_later(): assert False")
    assert kinds(run(project, "--retries", "0", *PYTEST, *stop, expect=1)) == ["broken", "failed"]


def test_an_excused_failure_does_not_hide_missed_coverage_or_overwrite_reports(project):
    project.write("lib.py", "def used():\n    return 1\ndef unused():\n    return 2\n")
    module(project, BROKEN, "def test_lib():\n    import lib\n    lib.used()")
    quarantine(project, "tests.test_a", "test_broken")
    command = (*PYTEST, "--cov=lib", "--cov-report=xml", "--junitxml=report.xml")
    assert kinds(run(project, *command, "--cov-fail-under=70", expect=0)) == ["broken"]
    assert counts(project.json("parse", "report.xml")) == (1, 1, 0)
    assert kinds(run(project, *command, "--cov-fail-under=90", expect=1)) == ["broken", "exit-status"]

    module(project, "def test_lib():\n    import lib\n    lib.used()", "def test_other(): assert False")
    run(project, *command, expect=1)
    assert 'line-rate="0.75"' in (project.root / "coverage.xml").read_text()
    assert "75%" in project.execute(sys.executable, "-m", "coverage", "report").stdout


@pytest.mark.parametrize(
    "ending", ["os._exit(0)", "os.abort()", "pytest.exit('done', 0)", "raise KeyboardInterrupt"]
)
def test_a_test_that_ends_the_process_has_failed(project, ending):
    module(project, f"def test_ends(): {ending}", OK)
    once = ("--retries", "0", *PYTEST)
    assert found(run(project, *once, expect=1)) == {("failed", "tests.test_a test_ends")}
    quarantine(project, "tests.test_a", "test_ends")
    assert kinds(run(project, *once, expect=0)) == ["broken"]
    assert times_run(project, "ok") == 1


def test_failures_outside_tests_are_never_excused(project):
    quarantine(project, "tests.test_a", "test_broken")
    module(project, OK, BROKEN)
    unimportable = project.write("tests/test_b.py", "import no_such_module\n")
    assert "outside-test" in kinds(run(project, *PYTEST, "--continue-on-collection-errors", expect=1))
    unimportable.write_text("import os\nos._exit(0)\n")
    assert "incomplete" in kinds(run(project, *PYTEST, expect=1))
    unimportable.unlink()
    module(
        project,
        "@pytest.fixture(scope='session', autouse=True)\ndef f():\n    yield\n    raise OSError",
        OK,
        BROKEN,
    )
    assert "unconfirmed" in kinds(run(project, *PYTEST, expect=1))


def test_pytests_own_reruns_hide_no_flake(project):
    module(project, FLAKY)
    assert kinds(run(project, *PYTEST, "--reruns", "2", expect=1)) == ["flaky"]


def test_random_parameters_cost_other_tests_no_evidence(project):
    module(project, FLAKY, "@pytest.mark.parametrize('x', [random.random()])\ndef test_random(x): pass")
    run(project, "--retries", "0", *PYTEST, expect=1)
    run(project, *PYTEST, "-v", expect=0)
    [flake] = project.json("flakes")["flakes"]
    assert flake["evidence"][0]["fingerprint"] == project.json("fingerprint", *PYTEST)["workspace"]


def test_a_projects_own_option_is_part_of_the_variant(project):
    project.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--db', default='a')\n")
    module(project, "def test_db(request): assert request.config.getoption('db') == 'a'")
    run(project, *PYTEST, expect=0)
    run(project, *PYTEST, "--db=b", expect=1)
    assert "hunter2" not in project.truegreen("fingerprint", "--explain", *PYTEST, "--db=hunter2").stdout
    assert flakes(project) == set()


def test_selecting_nothing_is_red(project):
    module(project, OK)
    assert "no-tests" in kinds(run(project, *PYTEST, "-k", "nothing", expect=1))


def test_another_configuration_or_choice_of_parameters_is_no_flake(project):
    dirty = "@pytest.mark.parametrize('x', ['', '1'])\ndef test_a(x): os.environ['DIRTY'] = x"
    victim = "def test_b(): assert not os.environ['DIRTY']; __import__('warnings').warn('old')"
    module(project, dirty, victim, name="test_a.py")
    project.write("strict.ini", "[pytest]\nfilterwarnings = error\n")
    once = ("--retries", "0", *PYTEST)
    run(project, *once, "test_a.py::test_a[]", "test_a.py::test_b", expect=0)
    run(project, *once, "test_a.py::test_a[1]", "test_a.py::test_b", expect=1)
    run(project, *once, "test_a.py::test_a[]", "test_a.py::test_b", "-c", "strict.ini", expect=1)
    assert flakes(project) == set()
