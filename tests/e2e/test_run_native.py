"""`truegreen run` around the real CTest and Meson, with cmocka cases inside an executable."""

import pytest
from gating import counts, flakes, forget_runs, found, kinds, quarantine, run, times_run

UNIT = """
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <cmocka.h>
static int asked(const char *what) { return getenv("FAIL") && strstr(getenv("FAIL"), what); }
static void first(void **state) { assert_false(asked("first")); }
static void second(void **state) { assert_false(asked("second")); }
int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(first), cmocka_unit_test(second)};
    return cmocka_run_group_tests(tests, NULL, NULL) || asked("main");
}
"""
SCRIPT = """
#!/bin/sh
printf x >>"$STATE/$1"
case " $FAIL " in
*" $1 "*) exit 1 ;;
*" $1-once "*) [ "$(wc -c <"$STATE/$1")" -gt 1 ] ;;
*" $1-hangs "*) exec sleep 60 ;;
esac
"""


class Suite:
    def __init__(self, project, tool):
        self.project, self.tool = project, tool
        project.write("unit.c", UNIT)
        project.write("step.sh", SCRIPT).chmod(0o755)
        if tool == "ctest":
            project.write(
                "CMakeLists.txt",
                """
                cmake_minimum_required(VERSION 3.21)
                project(demo C)
                enable_testing()
                add_executable(unit unit.c)
                target_link_libraries(unit cmocka)
                add_test(NAME one COMMAND ${CMAKE_SOURCE_DIR}/step.sh one)
                add_test(NAME unit COMMAND unit)
                add_test(NAME two COMMAND ${CMAKE_SOURCE_DIR}/step.sh two)
                set_tests_properties(two PROPERTIES TIMEOUT 3)
                """,
            )
            project.execute("cmake", "-B", "out")
            project.execute("cmake", "--build", "out")
            self.command = ("--", "ctest", "--test-dir", "out")
        else:
            project.write(
                "meson.build",
                """
                project('demo', 'c')
                test('one', find_program('step.sh'), args: 'one', suite: 'scripts')
                test('unit', executable('unit', 'unit.c', dependencies: dependency('cmocka')))
                test('two', find_program('step.sh'), args: 'two', timeout: 3)
                """,
            )
            project.execute("meson", "setup", "out")
            self.command = ("--", "meson", "test", "-C", "out")

    def package(self, test):
        return test.split("/")[0] if self.tool == "ctest" else "demo"

    def subject(self, test):
        return f"{self.package(test)} {test}"

    def run(self, fail, *flags, expect, retries="2"):
        self.project.env["FAIL"] = fail
        return run(self.project, "--retries", retries, *self.command, *flags, expect=expect)


@pytest.fixture(params=["ctest", "meson"])
def suite(request, project):
    return Suite(project, request.param)


def test_a_flake_is_found_and_the_original_log_is_kept(suite):
    project = suite.project
    assert counts(suite.run("", expect=0)) == (3, 0, 0)
    forget_runs(project)
    assert found(suite.run("one-once", expect=1)) == {("flaky", suite.subject("one"))}
    assert flakes(project) == {(suite.package("one"), "one")}
    log = "out/Testing/Temporary/LastTest.log" if suite.tool == "ctest" else "out/meson-logs/testlog.txt"
    assert "Fail" in (project.root / log).read_text()


def test_an_excused_failure_hides_no_timeout_and_no_early_stop(suite):
    quarantine(suite.project, suite.package("one"), "one")
    stop = "--stop-on-failure" if suite.tool == "ctest" else "--maxfail=1"
    assert kinds(suite.run("one", stop, expect=0)) == ["broken"]
    assert times_run(suite.project, "two") >= 2
    assert ("failed", suite.subject("two")) in found(suite.run("one two-hangs", stop, expect=1, retries="0"))


def test_one_cmocka_case_is_named_and_can_be_excused_by_itself(suite):
    assert found(suite.run("first", expect=1, retries="0")) == {("failed", suite.subject("unit/first"))}
    quarantine(suite.project, suite.package("unit"), "unit/first")
    assert kinds(suite.run("first", expect=0, retries="0")) == ["broken"]
    assert ("failed", suite.subject("unit/second")) in found(suite.run("first second", expect=1, retries="0"))
    assert ("failed", suite.subject("unit")) in found(suite.run("first main", expect=1, retries="0"))


def test_ctest_is_judged_by_the_binary_that_is_there(project):
    suite = Suite(project, "ctest")
    project.write("unit.c", "int main(void) { return 1; }\n")
    suite.run("", expect=0)
    project.execute("cmake", "--build", "out")
    suite.run("", expect=1)
    assert flakes(project) == set()

    (project.root / "out/unit").unlink()
    quarantine(project, "one", "one")
    suite.run("one", expect=1)


def test_ctests_own_repeats_hide_no_flake(project):
    assert kinds(Suite(project, "ctest").run("one-once", "--repeat", "until-pass:3", expect=1)) == ["flaky"]
