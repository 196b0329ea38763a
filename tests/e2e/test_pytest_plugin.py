"""`pytest --truegreen`."""

import sys

import pytest
from gating import flakes, forget_runs, quarantine, run, times_run
from test_run_pytest import BROKEN, FLAKY, OK, module

pytestmark = pytest.mark.packaging

PYTEST = (sys.executable, "-m", "pytest", "-p", "pytest_truegreen")
either_way = pytest.mark.parametrize("workers", [(), ("-n", "2")], ids=["serial", "xdist"])


def test_it_is_inert_without_the_flag(project):
    module(project, BROKEN, "def test_unloaded():\n    import sys\n    assert 'truegreen' not in sys.modules")
    quarantine(project, "tests.test_a", "test_broken")
    assert "1 failed, 1 passed" in project.execute(*PYTEST, expect=1).stdout
    project.execute(*PYTEST, "--truegreen", "--collect-only")
    assert not project.cache.exists()


@either_way
def test_it_shares_identity_and_fingerprint_with_run(project, workers):
    module(project, FLAKY, OK)
    project.execute(*PYTEST, "--truegreen", *workers, expect=1)
    run(project, "--", *PYTEST, "--truegreen", expect=0)
    [flake] = project.json("flakes")["flakes"]
    assert (flake["package"], flake["test"]) == ("tests.test_a", "test_flaky")
    assert [(item["passes"], item["fails"]) for item in flake["evidence"]] == [(1, 1)]


@either_way
def test_a_quarantined_test_runs_and_leaves_evidence_but_stops_nothing(project, workers):
    module(project, FLAKY, OK)
    quarantine(project, "tests.test_a", "test_flaky")
    command = (*PYTEST, "--truegreen", "-x", *workers)
    assert "1 passed, 1 xfailed" in project.execute(*command).stdout
    project.execute(*command)
    assert (flakes(project), times_run(project, "ok")) == ({("tests.test_a", "test_flaky")}, 2)
    forget_runs(project)
    module(project, FLAKY, BROKEN)
    assert project.execute(*command, expect=None).returncode != 0


@pytest.mark.parametrize(
    "hidden",
    [
        "@pytest.fixture(scope='session', autouse=True)\ndef f():\n    yield\n    raise OSError",
        "def test_leaves(): os._exit(0)",
        "def test_quits(): pytest.exit('done', 0)",
    ],
)
def test_it_is_never_falsely_green(project, hidden):
    module(project, hidden, BROKEN)
    quarantine(project, "tests.test_a", "test_broken")
    project.execute(*PYTEST, "--truegreen", expect=1)


def test_a_bad_quarantine_or_option_is_a_usage_error(project):
    module(project, OK)
    project.execute(
        *PYTEST, "--truegreen", "--truegreen-option", "variant=db=x", "--truegreen-option", "no-cache"
    )
    assert (
        "nonsense"
        in project.execute(*PYTEST, "--truegreen", "--truegreen-option", "nonsense=1", expect=4).stderr
    )
    project.write(".truegreen/flaky-tests.json", "{")
    assert "flaky-tests.json" in project.execute(*PYTEST, "--truegreen", expect=4).stderr
