"""./dev: what it passes through, what it installs, and that its linters catch faults."""

import json
import re
import shutil

import pytest
from conftest import REPOSITORY

pytestmark = pytest.mark.packaging

DEV = REPOSITORY / "dev"


def test_run_gates_a_command_in_the_callers_directory_with_a_clean_stdout(project):
    project.write("results.tap", "1..1\nnot ok 1 subtracts\n")
    done = project.execute(DEV, "run", "--json", "--", "cat", "results.tap", expect=1)
    assert json.loads(done.stdout)["verdict"] == "red"
    project.write("results.tap", "1..1\nok 1 adds\n")
    project.execute(DEV, "run", "--", "cat", "results.tap")


def test_run_leaves_the_callers_path_alone(project):
    project.execute(DEV, "run", "--", "sh", "-c", 'echo "$PATH" >"$STATE/path"; echo 1..1; echo ok 1')
    assert (project.state / "path").read_text() == project.env["PATH"] + "\n"


@pytest.mark.parametrize("words", [[], ["biuld"], ["install", "--prefix"], ["lint", "no-such-file"]])
def test_a_mistake_is_refused(project, words):
    assert re.search("usage|there is no", project.execute(DEV, *words, expect=2).stderr)


@pytest.fixture
def checkout(project):
    """A copy of ./dev and its settings, with no sources, that borrows the real one's tools."""
    for name in ("dev", ".clang-format", ".clang-tidy", ".gitignore", ".ruff.toml"):
        shutil.copy(REPOSITORY / name, project.root)
    shutil.copytree(REPOSITORY / ".ci", project.root / ".ci")
    (project.root / "build").mkdir()
    for name in ("tools", "venv"):
        (project.root / "build" / name).symlink_to(REPOSITORY / "build" / name)
    project.env["XDG_CACHE_HOME"] = str(project.cache)
    return project


def fake(project, name, script):
    project.write(f"fakes/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    project.env["PATH"] = f"{project.root}/fakes:{project.env['PATH']}"


def test_it_announces_and_installs_only_what_is_lacking_and_fails_if_that_does_not_help(checkout):
    fake(checkout, "pkg-config", f'[ "$1" != libgit2 ] && exec {shutil.which("pkg-config")} "$@"')
    fake(checkout, "apt-get", 'echo "apt-get $*" >&2')
    fake(checkout, "sudo", 'exec "$@"')
    done = checkout.execute("./dev", "run", "--", "true", expect=2)
    assert done.stdout == ""
    announced, _, installed, failed = done.stderr.splitlines()
    assert announced == "dev: installing with apt: libgit2-dev"
    assert installed == "apt-get -qq install --no-install-recommends libgit2-dev"
    assert re.fullmatch("dev: installed, but still missing.*: libgit2-dev", failed)


FAULTS = {
    "layout.h": ("int  f();\n", "clang-format-violations"),
    "moved.cpp": (
        "#include <memory>\nint f(std::unique_ptr<int> p) {\n    auto q = std::move(p);\n    return *p;\n}\n",
        "bugprone-use-after-move",
    ),
    "unquoted.sh": ("rm $1\n", "SC2086"),
    "test_unused.py": ("import os\n", "F401"),
    "test_layout.py": ("x=1\n", "+x = 1"),
    "untyped.py": ("def f(x):\n    return x\n", "no-untyped-def"),
    "layout.go": ("package  layout\n", "+package layout"),
    "verb.go": ('package verb\n\nimport "fmt"\n\nfunc F() { fmt.Printf("%d", "") }\n', "wrong type string"),
    "layout.rs": ("fn  main() {}\n", "Diff in"),
}


def test_each_linter_catches_a_fault(checkout):
    checkout.execute("git", "init")
    checkout.write("meson.build", "project('p', 'cpp')\nexecutable('p', 'faults/moved.cpp')\n")
    shutil.copy(REPOSITORY / "meson_options.txt", checkout.root)
    checkout.write("faults/moved.cpp", "int f();\n")
    checkout.execute("./dev", "lint", "faults")

    for name, (text, _) in FAULTS.items():
        checkout.write(f"faults/{name}", text)
    done = checkout.execute("./dev", "lint", "faults", expect=1)
    assert [name for name, (_, words) in FAULTS.items() if words not in done.stdout + done.stderr] == []
    assert len(done.stderr.rpartition("lint failed:")[2].split()) >= len(FAULTS)


def test_the_documented_github_workflow_passes_actionlint(project):
    workflow = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL)[1]
    project.execute("actionlint", "-", input=workflow)
    project.execute("actionlint", "-", input=workflow.replace("github.run_id", "github.run_idd"), expect=1)
