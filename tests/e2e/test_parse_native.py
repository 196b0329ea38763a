"""Meson, CTest, and the cmocka cases inside their executables."""

import shutil

import pytest
from reporting import attempts, by_name, fixture_project, outcomes, output_of, parse, problems, subtests

MESON = {
    ("part", "passes"): "pass",
    ("demo_app", "passes"): "pass",
    ("demo_app", "in_ suites"): "pass",
    ("demo_app", "skips"): "skip",
    ("demo_app", "hangs"): "timeout",
    ("demo_app", "should fail"): "pass",
    ("demo_app", "should have failed"): "fail",
    ("demo_app", "cases"): "fail",
    ("demo_app", "crash"): "fail",
    ("demo_app", "tap"): "fail",
    ("demo_app", "protocol"): "fail",
}
CASES = {"passes": "pass", "fails": "fail", "skips": "skip", "crashes_on_request": "pass"}


@pytest.fixture(scope="module")
def meson(tmp_path_factory):
    project = fixture_project(tmp_path_factory, "c")
    project.execute("meson", "setup", "build")
    project.execute("meson", "test", "-C", "build", expect=None)
    return project


def require_cases(report, name):
    assert subtests(report, name) == {f"{name}/{case}": outcome for case, outcome in CASES.items()}


def require_no_case_excuses_the_crash(report):
    assert by_name(report)["crash"] == "fail"
    assert "fail" not in subtests(report, "crash").values()
    assert "crashes_on_request" in attempts(report, "crash")[0]["detail"]


def test_meson_log(meson):
    report = meson.json("parse", "build/meson-logs/testlog.json")
    assert (outcomes(report), problems(report)) == (MESON, [])
    require_cases(report, "cases")
    require_cases(report, "tap")
    require_no_case_excuses_the_crash(report)
    assert subtests(report, "protocol") == {"protocol/a": "pass", "protocol/b": "fail"}


def test_meson_junit_has_the_same_identities_but_is_not_trusted(meson):
    report = meson.json("parse", "build/meson-logs/testlog.junit.xml")
    assert set(outcomes(report)) == set(MESON)
    assert report["hides_failures"]
    require_cases(report, "cases")


def test_a_cut_log_shows_without_leaking_its_environment(meson):
    whole = (meson.root / "build/meson-logs/testlog.json").read_text()
    (problem,) = parse(meson, whole[:-5])["problems"]
    assert problem["kind"] == "incomplete"
    assert "detail" not in problem


def test_a_log_of_one_suite_takes_its_project_from_the_build(project):
    project.write("meson.build", "project('solo')\ntest('a / b', find_program('true'))")
    project.execute("meson", "setup", "build")
    project.execute("meson", "test", "-C", "build")
    for name in "testlog.json", "testlog.junit.xml":
        assert outcomes(project.json("parse", f"build/meson-logs/{name}")) == {("solo", "a / b"): "pass"}


@pytest.mark.parametrize(("style", "package"), [("XML", "first"), ("TAP", "")])
def test_several_cmocka_groups_in_one_stream(meson, style, package):
    report = parse(meson, output_of(meson, "build/cases", CMOCKA_MESSAGE_OUTPUT=style))
    assert (by_name(report), problems(report)) == (CASES, [])
    assert outcomes(report)[package, "fails"] == "fail"


@pytest.mark.skipif(not shutil.which("ctest"), reason="needs CMake")
def test_ctest(project):
    project.copy_fixture("reports/c")
    project.execute("cmake", "-B", "build")
    project.execute("cmake", "--build", "build")
    project.execute("ctest", "--output-junit", "junit.xml", cwd="build", expect=8)
    report = project.json("parse", "build/junit.xml")
    assert all(package == name for package, name in outcomes(report))
    assert by_name(report) == {
        "passes": "pass",
        **dict.fromkeys(["cases", "crash", "missing", "needs-fixture", "needs-file"], "fail"),
        **dict.fromkeys(["skips", "skips-by-output", "disabled"], "skip"),
    }
    require_cases(report, "cases")
    require_no_case_excuses_the_crash(report)
