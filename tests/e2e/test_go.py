"""The Go binding's own tests, in each kind of build."""

import re

import pytest
from conftest import REPOSITORY
from gating import GO_OK, adopt_go_binding, go_package

pytestmark = pytest.mark.packaging

BINDING = REPOSITORY / "bindings" / "go"


@pytest.mark.parametrize(
    "variable",
    [
        "GOFLAGS=-race",
        "GOFLAGS=-tags=notruegreen",
        pytest.param("GOEXPERIMENT=cgocheck2", marks=pytest.mark.full),
        pytest.param("CGO_ENABLED=0", marks=pytest.mark.full),
    ],
)
def test_its_tests_pass(project, variable):
    adopt_go_binding(project)
    output = project.execute("env", variable, "go", "test", "-count=1", "-v", "./...", cwd=BINDING).stdout
    has_library = variable in ("GOFLAGS=-race", "GOEXPERIMENT=cgocheck2")
    assert ("--- PASS: TestUseAfterClose" if has_library else "--- PASS: TestWithoutTheLibrary") in output


@pytest.mark.parametrize("system", ["windows", pytest.param("darwin", marks=pytest.mark.full)])
def test_it_compiles_off_linux(project, system):
    project.execute("env", f"GOOS={system}", "go", "build", "./...", cwd=BINDING)


def test_the_manuals_example(project):
    go_package(project, "a", GO_OK)
    adopt_go_binding(project)
    project.write("go.mod", (project.root / "go.mod").read_text().replace("go 1.22", "go 1.23"))
    project.write("junit.xml", '<testsuite><testcase name="t"><failure/></testcase></testsuite>')
    [example] = re.findall(r"```go\n(package main.*?)```", (REPOSITORY / "docs/go.md").read_text(), re.DOTALL)
    project.write("main.go", example)
    assert project.execute("go", "run", ".").stdout == "t fail\nfailed t\n"
