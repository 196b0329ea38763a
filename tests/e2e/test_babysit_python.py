"""The babysitter, embedded through the Python binding."""

import time

import pytest
import truegreen as tg
from forge_servers import HEAD, LANDED, TOKEN, Server, check_run, listed

pytestmark = pytest.mark.packaging


def test_a_reconcile_loop_fixes_approves_and_merges(project):
    server = Server("github")
    fixed = "d" * 40
    for name in ("status", "check-runs"):
        server.routes[f"GET /commits/{fixed}/{name}"] = server.routes[f"GET /commits/{HEAD}/{name}"]
    server.routes[f"GET /commits/{HEAD}/check-runs"] = listed("check_runs", check_run("failure"))
    forge = tg.Forge(forge="github", url=server.url, repo="o/r", forge_token=TOKEN)
    assert forge.ci(HEAD)[0] == tg.CiState.FAILURE

    stored, status = "", None
    while not (status and status.finished):
        task = tg.Babysitter(
            stored,
            pr=1,
            policy="after-approval",
            poll="10ms",
            steady="10ms",
            deadline="60s",
            directory=project.root,
        )
        status = task.step(forge)
        if status.needs_fixer:
            assert "CI failed" in status.prompt
            server.pull["head"]["sha"] = fixed
            task.fixed()
        if "approve" in status.detail:
            task.approve(status.head)
        stored = task.save()
        time.sleep(status.wait.total_seconds())
    server.shutdown()

    assert (status.phase, status.merge_commit, status.iterations) == (tg.Phase.DONE, LANDED, 1)
    assert task.findings()
    assert "truegreen_babysit_iterations_total 2\n" in tg.babysitter_metrics(task, task)
