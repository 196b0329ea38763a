"""Fixtures that drive the built command as a user would."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from kube_support import kube, kubeconfig  # noqa: F401 (fixtures)

REPOSITORY = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("TRUEGREEN_UNDER_TEST", str(REPOSITORY / "build" / "truegreen"))


class Project:
    """A workspace with a cache of its own, and a folder outside both for the tests' state."""

    def __init__(self, base):
        self.root = base / "project"
        self.cache = base / "cache"
        self.state = base / "state"
        self.root.mkdir(parents=True)
        self.state.mkdir()
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PYTEST_", "GITHUB_", "GIT_", "MESON_"))
        }
        self.env = inherited | {
            "TRUEGREEN_CACHE_DIR": str(self.cache),
            "PYTEST_ADDOPTS": "-p no:randomly",
            "STATE": str(self.state),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.com",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.com",
        }

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def copy_fixture(self, name):
        shutil.copytree(REPOSITORY / "tests" / "fixtures" / name, self.root, dirs_exist_ok=True)

    def execute(self, *words, expect=0, cwd=".", **options):
        """Runs any program. With expect=None, any exit status will do."""
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.root / cwd,
            env=self.env,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            check=False,
            **options,
        )
        assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def truegreen(self, *words, **options):
        return self.execute(COMMAND, *words, **options)

    def json(self, subcommand, *words, **options):
        return json.loads(self.truegreen(subcommand, "--json", *words, **options).stdout)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def source(tmp_path):
    """A repository with the checkout's files, as they are now."""
    copy = tmp_path / "source"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0")[:-1]:
        if os.path.lexists(REPOSITORY / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, copy / name, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "all"]):
        subprocess.run(["git", *words], cwd=copy, check=True)
    return copy
