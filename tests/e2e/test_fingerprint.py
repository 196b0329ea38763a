"""The work tree's fingerprint, on real repositories."""

import hashlib
import json
import os
import random
import shutil
import subprocess
import sys

import pytest
from conftest import COMMAND
from fingerprinting import files, shell, workspace

SOURCES = {".gitignore", "main.c", "lib/util.c", "lib/kept.log", "run.sh", "link"}
EMPTY_QUARANTINE = json.dumps({"version": 1, "tests": []})
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


def commit_sources(project, *init_flags):
    shell(
        project,
        f"""
        git init -q {" ".join(init_flags)}; mkdir lib
        echo '*.log' > .gitignore; echo main > main.c; echo util > lib/util.c; echo kept > lib/kept.log
        echo true > run.sh; chmod +x run.sh; ln -s main.c link
        git add .; git add -f lib/kept.log; git commit -qm sources; echo noise > lib/noise.log
        """,
    )


@pytest.fixture
def repository(project):
    commit_sources(project)
    return project


@pytest.mark.parametrize(
    "change",
    [
        "echo edit > main.c",
        "echo edit > lib/kept.log",
        "touch new.c",
        "rm main.c",
        "mv main.c lib/",
        "chmod -x run.sh",
        "ln -sf run.sh link",
        "rm link; printf main.c > link",
        "rm main.c; mkfifo main.c",
        "git update-index --assume-unchanged main.c; echo edit > main.c",
        "touch .coveragerc",
        "touch \"$(printf 'odd\\n\\377')\"",
    ],
)
def test_a_change_to_the_code_changes_it(repository, change):
    before = workspace(repository)
    shell(repository, change)
    assert workspace(repository) != before


@pytest.mark.parametrize(
    "change",
    [
        "touch main.c; chmod g+w main.c; mkdir empty; mkfifo pipe",
        "echo more > lib/noise.log",
        "git rm -q --cached main.c; git commit -qm untrack; git checkout -qb other",
        f"for d in .truegreen .assay; do mkdir $d; echo '{EMPTY_QUARANTINE}' > $d/flaky-tests.json; done",
        "mkdir lib/__pycache__; touch lib/__pycache__/a.pyc b.pyc .coverage .coverage.host.1",
        "mkdir -p target/debug; touch target/CACHEDIR.TAG target/debug/test",
        f"{sys.executable} -m venv --without-pip env",
        "mkdir -p Testing/Temporary; touch Testing/Temporary/LastTest.txt",
        "echo scratch >> .git/info/exclude; touch scratch",
    ],
)
def test_what_is_not_code_leaves_it_alone(repository, change):
    before = workspace(repository)
    shell(repository, change)
    assert workspace(repository) == before


@pytest.mark.parametrize(
    "make_copy",
    [
        "git clone -q . ../copy",
        "git commit -qm more --allow-empty; git clone -q --depth 1 file://$PWD ../copy",
        "git worktree add -q ../copy",
        "git clone -q --separate-git-dir ../store . ../copy",
        "git clone -q . ../copy; git -C ../copy update-index --split-index",
        "git clone -q . ../copy; git -C ../copy update-index --index-version 4",
        "git clone -q --sparse . ../copy; git -C ../copy sparse-checkout add lib",
        pytest.param("git clone -q . ../copy; chown -R 12345 ../copy", marks=needs_root),
        pytest.param(
            "git clone -q . ../copy; git -C ../copy update-index --split-index; chown -R 12345 ../copy",
            marks=needs_root,
        ),
    ],
)
def test_it_is_the_same_in_every_copy(repository, make_copy):
    shell(repository, make_copy)
    assert files(repository, cwd="../copy") == SOURCES
    assert workspace(repository, cwd="../copy/lib") == workspace(repository)


def test_a_sha256_repository(project):
    commit_sources(project, "--object-format=sha256")
    assert files(project) == SOURCES


def test_a_reftable_repository(project):
    if project.execute("git", "init", "--ref-format=reftable", project.state, expect=None).returncode:
        pytest.skip("this git has no reftable")
    commit_sources(project, "--ref-format=reftable")
    assert files(project) == SOURCES


def test_an_index_without_a_checksum(repository):
    index = repository.root / ".git/index"
    index.write_bytes(index.read_bytes()[: -hashlib.sha1().digest_size] + bytes(20))
    assert files(repository) == SOURCES


@pytest.mark.parametrize("form", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_is_what_is_on_disk(repository, form):
    shell(
        repository,
        f"mkdir far; touch far/a; git add far; git commit -qm far; git sparse-checkout set {form} lib",
    )
    assert files(repository) == SOURCES


def test_a_clean_filter_hides_no_edit(repository):
    shell(
        repository,
        "git config filter.same.clean 'echo same'; echo '*.c filter=same' > .gitattributes; git add .",
    )
    before = workspace(repository)
    shell(repository, "echo edit > main.c")
    assert workspace(repository) != before


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_lfs_files_count_by_content(repository):
    shell(
        repository,
        "git lfs install --local; git lfs track '*.bin'; echo 1 > a.bin; git add .; git commit -qm lfs",
    )
    before = workspace(repository)
    shell(repository, "touch a.bin")
    assert workspace(repository) == before
    shell(repository, "echo 2 > a.bin")
    assert workspace(repository) != before


def test_submodules_and_nested_repositories_follow_their_own_rules(repository):
    shell(
        repository,
        """
        git clone -q . ../upstream; git -c protocol.file.allow=always submodule add -q ../upstream sub
        git init -q nested; echo '*.tmp' > nested/.gitignore; touch nested/a.log nested/b.tmp sub/c.log
        """,
    )
    inner = {f"sub/{name}" for name in SOURCES} | {"nested/.gitignore", "nested/a.log", ".gitmodules"}
    assert files(repository) == SOURCES | inner
    assert files(repository, cwd="sub/lib") == SOURCES
    before = workspace(repository)
    shell(repository, "echo edit > sub/main.c")
    assert workspace(repository) != before


def test_a_plain_repository_needs_no_git_and_another_says_that_it_does(repository):
    shell(repository, "git clone -q . ../split; git -C ../split update-index --split-index")
    repository.env["PATH"] = str(repository.state)
    assert files(repository) == SOURCES
    assert "without git" in repository.truegreen("fingerprint", cwd="../split", expect=2).stderr


def test_a_damaged_index_is_an_error(repository):
    (repository.root / ".git/index").write_text("not an index" * 10)
    assert "cannot read the repository" in repository.truegreen("fingerprint", expect=2).stderr


def test_a_hook_environment_does_not_redirect_it(repository):
    shell(repository, "git update-index --split-index; git init -q ../other")
    other = repository.root.parent / "other/.git"
    repository.env |= {"GIT_DIR": str(other), "GIT_INDEX_FILE": str(other / "index")}
    assert files(repository) == SOURCES


def test_without_a_repository_gitignore_still_holds(repository):
    shell(repository, "git rm -qf lib/kept.log")
    before = workspace(repository)
    shell(repository, "rm -rf .git")
    assert workspace(repository) == before
    shell(repository, "echo 'gitdir: /gone' > .git")
    assert workspace(repository) == before


@pytest.mark.parametrize("index", ["--no-split-index", "--split-index"])
def test_the_users_own_ignore_file_holds(repository, index):
    shell(repository, f"git update-index {index}; touch a.swp b.bak")
    repository.write("../xdg/git/ignore", "*.swp\n")
    repository.env["XDG_CONFIG_HOME"] = str(repository.root.parent / "xdg")
    assert files(repository) == SOURCES | {"b.bak"}
    chosen = repository.write("../chosen", "*.bak\n")
    repository.env["GIT_CONFIG_GLOBAL"] = str(
        repository.write("../config", f"[core]\nexcludesFile = {chosen}\n")
    )
    assert files(repository) == SOURCES | {"a.swp"}


def test_ignore_rules_agree_with_git(project):
    directories = ["", "a/", "a/b/", "a/b/a/", "b/"]
    names = ["x.c", "y.log", ".z", "[x].c", "#n", "!n", "s p ", "ab"]
    parts = [
        "a",
        "b",
        "*",
        "**",
        "***",
        "*.log",
        "?.c",
        "[x-y].*",
        "[!x]*",
        "[x].c",
        "\\[x].c",
        "a*",
        "x.c\\",
    ]
    parts += ["\\#n", "#n", "\\!n", "s p\\ ", "ab  ", "[[:alpha:]]b", ".*"]
    choose = random.Random(1)

    def rule():
        body = "/".join(choose.choices(parts, k=choose.choice([1, 1, 1, 2, 2, 3])))
        return choose.choice(["", "", "", "!", "!", "/", "!/"]) + body + choose.choice(["", "", "", "/"])

    for case in range(200):
        for directory in directories:
            for name in names:
                project.write(f"{case}/{directory}{name}", "")
            text = choose.choice(["", "\ufeff"]) + choose.choice(["\n", "\r\n"]).join(
                rule() for _ in range(3)
            )
            (project.root / str(case) / directory / ".gitignore").write_bytes(text.encode())
    listed = shell(project, "git init -q; git ls-files -z --others --exclude-standard").stdout
    assert files(project) == set(listed.split("\0")[:-1])


def test_build_directories_are_left_out_but_never_the_sources(project):
    project.write("app/CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\nproject(app NONE)\n")
    project.write("app/meson.build", "project('app')\n")
    project.write("tool/main.py", "")
    sources = files(project)
    shell(project, "cmake -S app -B one; meson setup two app; rm -f two/.gitignore")
    assert files(project) == sources
    shell(project, f"cmake -S app -B app; {sys.executable} -m venv --without-pip tool; rm -f tool/.gitignore")
    assert files(project) >= sources


def test_tracked_files_count_even_where_runners_leave_theirs(repository):
    shell(repository, "mkdir -p data; touch data/CACHEDIR.TAG data/a.pyc; git add data; touch data/new")
    assert files(repository) == SOURCES | {"data/CACHEDIR.TAG", "data/a.pyc", "data/new"}


def test_an_ignored_project_counts_when_it_is_the_one_under_test(repository):
    shell(repository, "printf 'app\\nout\\n' >> .gitignore; mkdir app out; touch app/test_app.py out/main.o")
    assert files(repository) == files(repository, cwd="out") == SOURCES
    assert files(repository, cwd="app") == SOURCES | {"app/test_app.py"}


def test_settings_add_inputs_and_take_out_outputs(repository):
    repository.write(
        ".truegreen/config.toml",
        """
        input = ["lib/noise.log", "../shared"]
        output = ["out", "**/gen-*"]
        report = ["*.xml"]
        junit = "merged.junit"
        """,
    )
    repository.write("../shared/deep/schema", "1")
    seen = {workspace(repository)}
    shell(repository, "mkdir out lib/gen-1; touch out/a lib/gen-1/b gen-2 r.xml merged.junit")
    assert workspace(repository, cwd="lib") in seen
    shell(repository, "mkdir ../moved; cp -a ../project ../shared ../moved")
    assert workspace(repository, cwd="../moved/project") in seen
    for change in ["echo 2 > lib/noise.log", "echo 2 > ../shared/deep/schema"]:
        shell(repository, change)
        seen.add(workspace(repository))
    seen |= {workspace(repository, "--variant", label) for label in ["db=a", "db=b"]}
    assert len(seen) == 5


def test_our_cache_and_redirected_output_are_not_code(repository):
    before = workspace(repository)
    repository.env["TRUEGREEN_CACHE_DIR"] = str(repository.root)
    repository.write(f"{'0' * 32}/journal", "evidence")
    shell(repository, f"'{COMMAND}' fingerprint --json > out.json 2> errors.txt")
    assert json.loads((repository.root / "out.json").read_text())["workspace"] == before


def test_an_unreadable_file_equals_no_other(repository):
    def as_ordinary_user():
        without_privilege = (
            ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
        )
        return json.loads(repository.execute(*without_privilege, COMMAND, "fingerprint", "--json").stdout)[
            "workspace"
        ]

    seen = {as_ordinary_user()}
    for change in ["chmod 200 main.c", "echo other > main.c", "rm -f main.c", "mkdir -m 0 closed"]:
        shell(repository, change)
        seen.add(as_ordinary_user())
    assert as_ordinary_user() in seen
    assert len(seen) == 5


def test_files_may_vanish_during_the_walk(repository):
    churn = "while :; do mkdir -p t/u; touch t/a t/u/b; ln -s a t/c; rm -rf t; done"
    with subprocess.Popen(["sh", "-c", churn], cwd=repository.root) as process:
        try:
            for _ in range(20):
                assert files(repository) >= SOURCES
        finally:
            process.kill()


def test_a_huge_directory_that_is_no_repository_is_refused(project):
    with open(project.root / "disk.img", "wb") as image:
        image.truncate(17 << 30)
    assert "more than 16 GiB" in project.truegreen("fingerprint", expect=2).stderr
    project.write(".gitignore", "*.img\n")
    assert files(project) == {".gitignore"}


@pytest.mark.full
def test_too_many_files_outside_a_repository_are_refused(project):
    shell(project, "seq 200001 | xargs touch")
    assert "more than 200000 files" in project.truegreen("fingerprint", expect=2).stderr
