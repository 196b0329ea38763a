"""truegreen.Main gates a Go package from inside plain `go test`."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import REPOSITORY
from gating import (
    GO_BROKEN,
    GO_FLAKY,
    GO_OK,
    adopt_go_binding,
    flakes,
    go_package,
    quarantine,
    run,
    times_run,
)

pytestmark = pytest.mark.packaging

MAIN = """package {}

import ("os"; "testing"; "example.com/truegreen")

func TestMain(m *testing.M) {{ os.Exit(truegreen.Main(m)) }}
"""


def adopted(project, *functions):
    go_package(project, "a", *functions)
    project.write("a/main_test.go", MAIN.format("a_test"))
    adopt_go_binding(project)


def go_test(project, *flags, expect=0, **options):
    done = project.execute("go", "test", "-vet=off", *flags, "./...", expect=expect, **options)
    return done.stdout + done.stderr


def cached_test(project, **options):
    """-vet would turn the cache off."""
    return project.execute("go", "test", "./...", **options).stdout


def observations(project):
    return [json.loads(line) for line in project.truegreen("journal", "export").stdout.splitlines()]


def test_a_quarantined_test_still_runs_and_leaves_evidence(project):
    adopted(project, GO_OK, GO_FLAKY, GO_BROKEN, 'func TestChatty(t *testing.T) { t.Log("chatter") }')
    output = go_test(project, expect=1)
    assert "always" in output and "failed: ex/a TestBroken" in output
    assert "chatter" not in output and "=== RUN" not in output
    assert flakes(project) == {("ex/a", "TestFlaky")}

    quarantine(project, "ex/a", "TestBroken")
    cached_test(project)
    before = times_run(project, "broken")
    assert "(cached)" not in cached_test(project)
    assert times_run(project, "broken") > before


@pytest.mark.parametrize(
    "crash", ['panic("boom")', pytest.param('log.Fatal("boom")', marks=pytest.mark.full)]
)
def test_an_excused_crash_hides_nothing(project, crash):
    later = 'func TestLater(t *testing.T) { if os.Getenv("FAIL") != "" { t.Fail() } }'
    adopted(project, f"func TestCrash(t *testing.T) {{ {crash} }}", later)
    quarantine(project, "ex/a", "TestCrash")
    go_test(project)
    project.env["FAIL"] = "yes"
    output = go_test(project, expect=1)
    assert "boom" in output and "failed: ex/a TestLater" in output


def test_an_excused_failure_does_not_hide_a_failed_teardown(project):
    adopted(project, GO_OK, GO_BROKEN)
    wrapped = "Main(truegreen.RunFunc(func() int { m.Run(); return 1 }))"
    project.write("a/main_test.go", MAIN.format("a").replace("Main(m)", wrapped))
    quarantine(project, "ex/a", "TestBroken")
    assert "outside-test" in go_test(project, expect=1)


@pytest.mark.parametrize("module", [pytest.param(".", marks=pytest.mark.full), "nested"])
def test_the_quarantine_and_the_settings_invalidate_the_cache(project, module):
    adopted(project, GO_OK)
    project.execute("git", "init", "--quiet")
    if module != ".":
        (project.root / module).mkdir()
        project.execute("mv", "a", "go.mod", module)

    def assert_runs_once():
        assert "(cached)" not in cached_test(project, cwd=module)
        assert "(cached)" in cached_test(project, cwd=module)

    assert_runs_once()
    quarantine(project, "ex/a", "TestOther")
    assert_runs_once()
    project.write(".truegreen/config.toml", 'quarantine = "own.json"')
    assert_runs_once()
    project.write("own.json", "{ not json")
    assert "own.json" in cached_test(project, cwd=module, expect=1)


def test_checks_inside_a_test_are_not_replayed_from_the_cache(project):
    go_package(project, "a", GO_OK)
    go_package(project, "b", GO_OK)
    adopt_go_binding(project)
    head = 'import ("testing"; "example.com/truegreen")\nfunc TestCheck(t *testing.T) '
    project.write("a/check_test.go", f"package a\n{head}{{ truegreen.RequireNoFlakes(t) }}")
    project.write("b/check_test.go", f"package b\n{head}{{ truegreen.OpenQuarantine() }}")
    project.execute("git", "init", "--quiet")
    cached_test(project)
    assert re.findall(r"(\S+)\s+\(cached\)", cached_test(project)) == ["ex/b"]
    quarantine(project, "ex/a", "TestOther")
    assert "(cached)" not in cached_test(project)


def test_it_shares_evidence_with_the_command_and_is_gated_once(project):
    adopted(project, GO_OK)
    project.execute("git", "init", "--quiet")
    go_test(project)
    run(project, "--", "go", "test", "-count=1", "./...", expect=0)
    first, second = observations(project)
    assert (first["package"], first["fingerprint"]) == ("ex/a", second["fingerprint"])
    assert times_run(project, "ok") == 2


def test_json_and_coverage_describe_the_first_run(project):
    table = """func TestTable(t *testing.T) {
        t.Run("bad", func(t *testing.T) { print("no newline"); Excused(); t.Error("no") })
    }"""
    adopted(project, GO_OK, table)
    project.write(
        "a/a.go", "package a\n\nfunc Excused() int { return 1 }\n\nfunc Unused() int { return 2 }\n"
    )
    quarantine(project, "ex/a", "TestTable/bad")
    profile = project.state / "cover.out"
    events = [json.loads(line) for line in go_test(project, "-json", f"-coverprofile={profile}").splitlines()]
    actions = [(event["Action"], event.get("Test")) for event in events]
    assert {("pass", "TestOK"), ("fail", "TestTable/bad")} <= set(actions)
    assert actions[-1] == ("pass", None)
    assert [line[-1] for line in profile.read_text().splitlines()[1:]] == ["1", "0"]
    assert "coverage: 50.0%" in go_test(project, "-cover")


def test_what_runs_no_test_is_no_failure(project):
    adopted(project, GO_BROKEN, "func TestSkipped(t *testing.T) { t.Skip() }")
    assert "[no tests to run]" in go_test(project, "-run=Nothing")
    go_test(project, "-run=Skipped")
    assert go_test(project, "-list=Broken").startswith("TestBroken\nok")
    assert observations(project) == []


@pytest.mark.full
def test_benchmarks_and_fuzzing_run_as_they_are(project):
    fuzz = "func FuzzBytes(f *testing.F) { f.Fuzz(func(*testing.T, []byte) {}) }"
    adopted(project, fuzz, "func BenchmarkNothing(b *testing.B) {}")
    assert "ns/op" in go_test(project, "-bench=.", "-benchtime=1x")
    assert "fuzz: elapsed" in go_test(project, "-fuzz=Bytes", "-fuzztime=20x")


def test_a_test_may_start_its_own_binary(project):
    adopted(project, GO_OK)
    project.write(
        "a/helper_test.go",
        """
        package a
        import ("os"; "os/exec"; "testing")
        func TestHelper(t *testing.T) {
            if os.Getenv("HELPER") != "" { os.Stdout.WriteString("helped"); os.Exit(7) }
            helper := exec.Command(os.Args[0], "-test.run=TestHelper")
            helper.Env = []string{"HELPER=1"}
            output, _ := helper.CombinedOutput()
            if string(output) != "helped" || helper.ProcessState.ExitCode() != 7 {
                t.Fatal(string(output))
            }
        }
        """,
    )
    go_test(project)
    assert {item["test"] for item in observations(project)} == {"TestOK", "TestHelper"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGQUIT], ids=["int", "quit"])
def test_a_signal_reaches_the_tests_and_is_no_evidence(project, number):
    hang = 'func TestHang(t *testing.T) { print(os.Getpid(), "\\n"); nth("hang"); time.Sleep(time.Hour) }'
    adopted(project, hang)
    binary = project.state / "any-name"
    project.execute("go", "test", "-vet=off", "-c", "-o", binary, "./a")
    command = ["env", "--default-signal", binary]
    with subprocess.Popen(
        command, cwd=project.root, env=project.env, stdout=subprocess.PIPE, text=True
    ) as tests:
        while not times_run(project, "hang") and tests.poll() is None:
            time.sleep(0.01)
        tests.send_signal(number)
        output = tests.communicate(timeout=120)[0]
    assert tests.returncode == 2
    assert ("a.TestHang(" in output) == (number == signal.SIGQUIT)
    assert not Path("/proc", output.split()[0]).exists()
    assert observations(project) == []


def test_under_a_debugger_the_tests_run_in_the_traced_process(project):
    adopted(project, GO_OK)
    project.write(
        "../trace.c",
        """
        #include <sys/ptrace.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            int status, child = fork();
            if (!child) return ptrace(PTRACE_TRACEME, 0, 0, 0) ? 77 : execv(argv[1], argv + 1);
            while (waitpid(child, &status, 0) > 0 && WIFSTOPPED(status)) ptrace(PTRACE_CONT, child, 0, 0);
            return WEXITSTATUS(status);
        }
        """,
    )
    project.execute("cc", "../trace.c", "-o", project.state / "trace")
    output = go_test(project, "-v", "-exec", project.state / "trace", expect=None)
    if "exit status 77" in output:
        pytest.skip("this machine does not allow ptrace")
    assert "under a debugger" in output and "--- PASS: TestOK" in output


def test_without_the_library_the_tests_still_run(project):
    adopted(project, GO_BROKEN)
    quarantine(project, "ex/a", "TestBroken")
    output = go_test(project, "-tags=notruegreen", expect=1)
    assert "no journal and no quarantine" in output and "--- FAIL: TestBroken" in output


@pytest.mark.full
def test_a_vendored_copy_works_against_an_installed_library(project):
    adopted(project, GO_OK, GO_BROKEN)
    prefix = project.state / "private"
    subprocess.run([REPOSITORY / "dev", "install", "--prefix", prefix], check=True)
    project.env["PKG_CONFIG_PATH"] = str(prefix / "lib" / "pkgconfig")
    project.execute("go", "mod", "vendor")
    go_test(project, "-mod=vendor", expect=1)
    quarantine(project, "ex/a", "TestBroken")
    go_test(project, "-mod=vendor", "-o", project.state / "a.test")
    assert str(prefix) in project.execute("ldd", project.state / "a.test").stdout
