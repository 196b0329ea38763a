"""The babysitter against local stand-ins for GitHub and GitLab."""

import fcntl
import io
import time
import zipfile

import pytest
from forge_servers import HEAD, LANDED, TOKEN, Description, Server, check_run, listed

RUNS, MERGE = f"GET /commits/{HEAD}/check-runs", "PUT /pulls/1/merge"
RERUN = "POST /actions/runs/5/rerun-failed-jobs"


def serve(forge, project):
    server = Server(forge)
    project.env["TRUEGREEN_FORGE_TOKEN"] = TOKEN
    site = [
        "--forge",
        forge,
        "--url",
        server.url,
        "--repo",
        "o/r",
        "--pr",
        1,
        "--poll",
        "20ms",
        "--ci-grace",
        "0s",
    ]
    server.babysit = lambda *words, **options: project.json("babysit", *site, *words, **options)
    yield server
    server.shutdown()
    server.server_close()
    assert server.faults == []


@pytest.fixture
def github(project):
    yield from serve("github", project)


@pytest.fixture
def gitlab(project):
    yield from serve("gitlab", project)


def test_the_descriptions_catch_a_misspelled_guard():
    description = Description("github")
    if not description.document["paths"]:
        pytest.skip("the API descriptions are not here")
    assert description.check("PUT", "/repos/o/r/pulls/1/merge", {}, {"shaa": HEAD}, 200, {}) == [
        "no field shaa"
    ]


def test_github_merges_the_judged_head_and_polls_conditionally(github, project):
    assert github.babysit("--metrics", "metrics")["merge_commit"] == LANDED
    assert github.bodies(MERGE) == [{"sha": HEAD, "merge_method": "squash"}]
    reads = [name for name, _, status, _ in github.requests if status == 200]
    assert reads.count("GET /pulls/1") == reads.count(RUNS) == 1 < len(github.bodies(RUNS))
    assert {name for name, body, *_ in github.requests if body} == {MERGE, "POST /issues/1/comments"}
    assert 'transitions_total{from="MainCI",to="Done"} 1' in (project.root / "metrics").read_text()


@pytest.mark.parametrize(("state", "reason"), [("dirty", "no-fixer"), ("blocked", "deadline")])
def test_a_405_is_a_conflict_only_if_the_pull_request_says_so(github, state, reason):
    def refuse(_):
        github.pull["mergeable_state"] = state
        return 405, {"message": "Pull Request is not mergeable"}

    github.routes[MERGE] = refuse
    assert github.babysit("--deadline", "2s", expect=1)["reason"] == reason


def test_a_modified_base_is_retried(github):
    replies = [{"merged": True, "sha": LANDED}, (405, {"message": "Base branch was modified"})]
    github.routes[MERGE] = lambda _: replies.pop()
    assert github.babysit()["state"] == "Done"


def test_a_red_twin_on_the_second_page_decides(github):
    runs = [check_run("success" if number < 101 else "failure", number=number) for number in range(1, 102)]
    github.routes[RUNS] = lambda query: {
        "total_count": 101,
        "check_runs": runs[int(query["page"]) * 100 - 100 :][:100],
    }
    assert github.babysit(expect=1)["reason"] == "no-fixer"


def test_a_queued_merge_is_withdrawn_on_parking(github):
    github.routes["GET /rules/branches/main"] = [{"type": "merge_queue"}]
    github.routes["PUT /pulls/1/merge-async"] = (202, {"status": "pending", "details": {"uuid": "u"}})
    github.routes["POST /api/graphql"] = {"data": {}}
    assert github.babysit("--deadline", "2s", expect=1)["reason"] == "deadline"
    assert github.bodies("PUT /pulls/1/merge-async") == [{"sha": HEAD, "merge_action": "merge_queue"}]
    assert "dequeuePullRequest" in github.bodies("POST /api/graphql")[-1]["query"]


def test_a_cancelled_run_on_main_is_judged_by_its_descendant(github):
    for name in ("status", "check-runs"):
        github.routes[f"GET /commits/next/{name}"] = github.routes[f"GET /commits/{LANDED}/{name}"]
    github.routes[f"GET /commits/{LANDED}/check-runs"] = listed("check_runs", check_run("cancelled"))
    github.routes["GET /commits"] = [{"sha": "next", "parents": [{"sha": LANDED}]}, {"sha": LANDED}]
    assert "green at next" in github.babysit()["findings"][0]["message"]


@pytest.mark.parametrize(("test", "reruns"), [("test_flaky", 2), ("test_real", 0)])
def test_only_quarantined_failures_are_run_again(github, project, test, reruns):
    project.truegreen("quarantine", "add", "suite", "test_flaky")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr(
            "a.xml", f'<testsuite><testcase classname="suite" name="{test}"><failure/></testcase></testsuite>'
        )
    github.routes |= {
        RUNS: lambda _: listed("check_runs", check_run("failure") | {"id": 1 + len(github.bodies(RERUN))}),
        "GET /actions/runs": listed("workflow_runs", {"id": 5, "check_suite_id": 1}),
        "GET /actions/runs/5/artifacts": listed("artifacts", {"id": 6}),
        "GET /actions/artifacts/6/zip": archive.getvalue(),
        RERUN: (201, {}),
    }
    assert github.babysit(expect=1)["reason"] == "no-fixer"
    assert len(github.bodies(RERUN)) == reruns


def test_a_comment_whose_reply_was_lost_is_not_repeated(github):
    github.routes["POST /issues/1/comments"] = lambda body: (0, github.comment(body)[1])
    github.babysit()
    assert len(github.comments) == 1


def test_a_rate_limit_is_obeyed(github):
    times = []

    def limited(_):
        times.append(time.monotonic())
        return github.pull if times[1:] else (403, {"message": "slow down"}, {"Retry-After": 1})

    github.routes["GET /pulls/1"] = limited
    github.babysit()
    assert times[1] - times[0] > 0.99


def test_a_dry_run_changes_nothing_and_a_state_file_has_one_driver(github, project):
    assert f"would merge #1 at {HEAD}" in str(github.babysit("--dry-run", "--state", "task", expect=3))
    assert all(name.startswith("GET") for name, *_ in github.requests)
    assert not (project.root / "task").exists()
    with (project.root / "task.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another babysitter" in str(github.babysit("--state", "task", expect=2))
    assert github.babysit("--state", "task", "--once", expect=3)["state"] == "MRCI"


def test_gitlab_merges_the_judged_head(gitlab):
    assert gitlab.babysit()["merge_commit"] == LANDED
    assert gitlab.bodies("PUT /merge_requests/1/merge") == [{"sha": HEAD, "squash": True}]


def test_gitlab_needs_every_pipeline_and_the_token_goes_nowhere(gitlab, github, project):
    gitlab.pipelines[HEAD].append({"id": 0, "status": "failed", "source": "merge_request_event"})
    gitlab.routes["GET /pipelines/0/jobs"] = [{"id": 4, "name": "@all ```", "status": "failed"}]
    gitlab.routes["GET /jobs/4/trace"] = (302, b"", {"Location": f"{github.url}/log"})
    github.routes["GET /log"] = f"\x1b[31mboom\x1b[0m {TOKEN}\n".encode()
    project.env["COPY"] = f"Bearer {TOKEN}"
    result = gitlab.babysit("--state", "task", "--implement", "cat >>seen; env >>seen", expect=1)
    assert (result["reason"], result["iterations"]) == ("fixer-pushed-nothing", 2)
    seen = (project.root / "seen").read_text()
    assert "| boom ***" in seen
    assert TOKEN not in f"{seen} {(project.root / 'task').read_text()} {github.requests} {gitlab.comments}"
    assert "@all ```\n````\n" in gitlab.comments[0]["body"]
