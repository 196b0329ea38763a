"""What the tests of the report readers share."""

import subprocess

from conftest import Project


def fixture_project(tmp_path_factory, name):
    project = Project(tmp_path_factory.mktemp(name))
    project.copy_fixture(f"reports/{name}")
    return project


def output_of(project, *words, **environment):
    """A command's standard output and errors, merged in order."""
    return subprocess.run(
        [str(word) for word in words],
        cwd=project.root,
        env=project.env | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
        timeout=600,
    ).stdout


def parse(project, content, *flags):
    path = project.state / "report"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return project.json("parse", *flags, path)


def counts(report):
    return report["passed"], report["failed"], report["skipped"], report["flaky"]


def outcomes(report):
    return {(test["package"], test["test"]): test["outcome"] for test in report["tests"]}


def by_name(report):
    return {test["test"]: test["outcome"] for test in report["tests"]}


def problems(report):
    return sorted((problem["kind"], problem["package"]) for problem in report["problems"])


def kinds(report):
    return [kind for kind, _ in problems(report)]


def attempts(report, name):
    (test,) = (test for test in report["tests"] if test["test"] == name)
    return test["attempts"]


def subtests(report, name):
    return {subtest["test"]: subtest["outcome"] for subtest in attempts(report, name)[-1].get("subtests", [])}


def interrupted(report):
    return {test["test"] for test in report["tests"] if test["attempts"][-1].get("interrupted")}
