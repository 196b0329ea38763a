"""A small tree to watch, and a temporary directory of the test's own for its snapshots."""

import gzip
import json
import os
from pathlib import Path

import pytest
from conftest import COMMAND, REPOSITORY

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as another user")


class Machine:
    def __init__(self, project):
        self.project = project
        self.tree = project.root.parent / "tree"
        self.temporary = project.root.parent / "tmp"
        (self.tree / "folder").mkdir(parents=True)
        (self.tree / "folder").chmod(0o755)
        (self.tree / "file").write_text("text\n")
        (self.tree / "folder" / "inner").write_text("inner\n")
        (self.tree / "link").symlink_to("file")
        self.temporary.mkdir()
        project.env |= {"TMPDIR": str(self.temporary), "TREE": str(self.tree)}

    def run(self, *words, **options):
        return self.project.truegreen("snapshot", *words, **options)

    def json(self, action, *words, **options):
        return json.loads(self.run(action, "--json", *words, **options).stdout)

    def take(self, name, *flags):
        return Path(self.json("take", name, "--domain=files", "--path", self.tree, *flags)["file"])

    def stored(self, name):
        return gzip.decompress(max(self.temporary.glob(f"*/*-{name}.json.gz")).read_bytes()).decode()


def subjects(result, severity="error"):
    return [finding["subject"] for finding in result["findings"] if finding["severity"] == severity]


def library_directory():
    """Where the shared library is that goes with the command under test."""
    command = Path(COMMAND)
    return command.parents[1] if command.parent.name == "cli" else REPOSITORY / "build" / "release" / "src"
