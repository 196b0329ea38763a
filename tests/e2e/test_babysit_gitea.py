"""The babysitter on a real Gitea, with real pushes."""

import pytest
from gitea_server import Gitea, Repository, wait_for

COMMIT = "git add -A; git commit -qm fix; git push -q origin HEAD:refs/heads/$TRUEGREEN_BRANCH"


@pytest.fixture(scope="module")
def gitea():
    server = Gitea()
    try:
        wait_for(server.is_up)
        yield server
    finally:
        server.stop()


@pytest.fixture
def repo(gitea, project):
    repository = Repository(gitea, project)
    yield repository
    repository.stopping.set()
    if repository.ci.is_alive():
        repository.ci.join()


def test_green_is_merged(repo):
    repo.push("work", "touch feature")
    repo.open_pull()
    repo.ci.start()
    result = repo.babysit("--pr", 1)
    assert (result["state"], result["iterations"]) == ("Done", 0)
    assert result["merge_commit"] == repo.api("GET", "/branches/main")["commit"]["id"]
    assert len(repo.comments(1)) == 1


def test_red_is_fixed(repo):
    head = repo.push("work", "touch feature bug")
    repo.open_pull()
    repo.ci.start()
    result = repo.babysit("--pr", 1, "--implement", f"cat >$STATE/prompt; rm bug; {COMMIT}")
    assert (result["state"], result["iterations"]) == ("Done", 1)
    prompt = (repo.project.state / "prompt").read_text()
    assert prompt.startswith("Add the feature")
    assert f"- tests {repo.gitea.url}/ci/{head}" in prompt


def test_405_conflict_is_resolved(repo):
    repo.push("main", "echo theirs >README.md; git tag start")
    repo.push("work", "git reset -q --hard start; echo ours >README.md")
    repo.open_pull()
    repo.ci.start()
    fixer = "cat >$STATE/prompt; git rebase -X theirs origin/$TRUEGREEN_BASE; git push -qf origin HEAD"
    result = repo.babysit("--pr", 1, "--implement", fixer)
    assert (result["state"], result["iterations"]) == ("Done", 1)
    prompt = (repo.project.state / "prompt").read_text()
    assert "Rebase the branch work on main" in prompt
    assert "| README.md" in prompt
    assert repo.shell("git fetch -q; git show origin/main:README.md") == "ours"


def test_red_main_is_mended_on_a_new_pull_request(repo):
    repo.api("POST", "/issues", {"title": "Add the feature", "body": "In detail."}, "person")
    repo.ci.start()
    fixer = f"""cat >$STATE/prompt$TRUEGREEN_ITERATION; git fetch -q; git checkout -q --detach origin/main
        if [ -e feature ]; then rm bug-on-main; else touch feature bug-on-main; fi; {COMMIT}"""
    result = repo.babysit("--issue", 1, "--implement", fixer)
    assert (result["state"], result["iterations"]) == ("Done", 1)
    assert (repo.project.state / "prompt0").read_text() == "Add the feature\n\nIn detail.\n"
    assert "CI failed on main" in (repo.project.state / "prompt1").read_text()
    pulls = repo.api("GET", "/pulls?state=all")
    assert [pull["merged"] and "Closes #1" in pull["body"] for pull in pulls] == [True, True]
    events = [event["type"] for event in repo.api("GET", "/issues/1/timeline")]
    assert [event for event in events if event in ("close", "reopen")] == ["close", "reopen", "close"]


def test_the_deadline_parks_once_and_approval_lets_a_resumed_task_merge(repo):
    head = repo.push("work", "touch feature")
    repo.open_pull()
    words = [
        "--pr",
        1,
        "--state",
        repo.project.state / "task",
        "--policy",
        "after-approval",
        "--ci-grace",
        "0s",
    ]
    for _ in range(2):
        result = repo.babysit(*words, "--deadline", "1s", expect=1)
        assert (result["reason"], len(result["findings"])) == ("deadline", 1)
    assert len(repo.comments(1)) == 1
    assert repo.api("GET", "/pulls/1")["state"] == "open"
    repo.api("POST", "/pulls/1/reviews", {"event": "APPROVED", "commit_id": head}, "person")
    assert repo.babysit(*words, "--resume")["state"] == "Done"


def test_a_foreign_author_is_parked(repo):
    repo.post_status(repo.push("work", "touch feature"), "success")
    repo.open_pull("person")
    assert repo.babysit("--pr", 1, expect=1)["reason"] == "not-bot-authored"
    assert len(repo.comments(1)) == 1
    assert not repo.api("GET", "/pulls/1")["merged"]


def test_the_oldest_of_61_statuses_is_red(repo):
    head = repo.push("work", "touch feature")
    repo.open_pull()
    for number in range(61):
        repo.post_status(head, "success" if number else "failure", f"check{number}")
    result = repo.babysit("--pr", 1, expect=1)
    assert result["reason"] == "no-fixer"
    assert "check0" in result["findings"][0]["message"]


def test_an_edit_of_the_quarantine_parks(repo):
    repo.push("work", "touch feature bug")
    repo.open_pull()
    repo.ci.start()
    fixer = f"rm bug; mkdir .truegreen; echo {{}} >.truegreen/flaky-tests.json; {COMMIT}"
    assert repo.babysit("--pr", 1, "--implement", fixer, expect=1)["reason"] == "protected-path"
    assert not repo.api("GET", "/pulls/1")["merged"]


def test_a_missing_repository_and_a_bad_token_fail_by_name(repo):
    result = repo.babysit("--pr", 1, "--repo", "robot/absent", expect=2)
    assert "robot/absent" in result["findings"][0]["message"]
    repo.project.env["TRUEGREEN_FORGE_TOKEN"] = "0" * 40
    assert (
        "refused the token in TRUEGREEN_FORGE_TOKEN"
        in repo.babysit("--pr", 1, expect=2)["findings"][0]["message"]
    )
