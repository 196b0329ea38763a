"""The examples of the README and the manual do what they say."""

import re
import sys

import pytest
from conftest import REPOSITORY
from gating import GO_OK, go_package

EXAMPLES = REPOSITORY / "docs" / "examples"
FLAKY_SUITE = ("sh", EXAMPLES / "flaky" / "tests.sh")


def test_the_bundled_flake_is_red_then_green_then_on_record(project):
    project.env["TMPDIR"] = str(project.state)
    assert "reaches the server" in project.truegreen("run", "--", *FLAKY_SUITE, expect=1).stdout
    project.truegreen("run", "--", *FLAKY_SUITE)
    assert "reaches the server" in project.truegreen("flakes").stdout


@pytest.mark.packaging
def test_the_c_example(project):
    library = REPOSITORY / "build" / "release" / "src"
    flags = [f"-I{REPOSITORY / 'include'}", f"-L{library}", f"-Wl,-rpath,{library}", "-ltruegreen"]
    project.env["TMPDIR"] = str(project.state)
    project.execute("cc", EXAMPLES / "gate.c", "-o", project.state / "gate", *flags)
    project.execute(project.state / "gate", *FLAKY_SUITE, expect=1)
    assert "flaky: reaches the server" in project.execute(project.state / "gate", *FLAKY_SUITE).stdout


@pytest.mark.packaging
def test_the_python_example(project):
    go_package(project, "a", GO_OK)
    project.write("junit.xml", '<testsuite><testcase name="t"><failure/></testcase></testsuite>')
    [example] = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs" / "python.md").read_text(), re.DOTALL)
    assert "['t']" in project.execute(sys.executable, "-c", example + "print(failed)").stdout


@pytest.mark.packaging
def test_every_link_between_pages_leads_somewhere():
    for page in [*REPOSITORY.glob("*.md"), *(REPOSITORY / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
