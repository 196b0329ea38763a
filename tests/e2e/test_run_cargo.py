"""`truegreen run` around the real `cargo test` and cargo-nextest."""

import pytest
from gating import counts, flakes, forget_runs, found, kinds, quarantine, run, times_run

CARGO = ("--", "cargo", "test")
NEXTEST = ("--", "cargo", "nextest", "run")
either_runner = pytest.mark.parametrize("runner", [CARGO, NEXTEST], ids=["cargo", "nextest"])
NTH = """
#[allow(dead_code)]
fn nth(name: &str) -> u64 {
    use std::io::Write;
    let path = std::path::Path::new(&std::env::var("STATE").unwrap()).join(name);
    let mut file = std::fs::OpenOptions::new().append(true).create(true).open(path).unwrap();
    file.write_all(b"x").unwrap();
    file.metadata().unwrap().len()
}
"""
OK = '#[test] fn ok() { nth("ok"); }'
FLAKY = '#[test] fn flaky() { assert!(nth("flaky") > 1); }'
BROKEN = '#[test] fn broken() { assert!(nth("broken") == 0); }'


def crate(project, *, lib, integration="", manifest=""):
    project.write(
        "Cargo.toml", f'[package]\nname = "my-crate"\nversion = "0.1.0"\nedition = "2021"\n{manifest}'
    )
    project.write("src/lib.rs", NTH + lib)
    project.write("tests/it.rs", NTH + integration)


def test_a_flake_has_one_name_under_both_runners(project):
    crate(project, lib=OK, integration=FLAKY)
    for runner in (CARGO, NEXTEST):
        assert found(run(project, *runner, expect=1)) == {("flaky", "my-crate::it flaky")}
        assert times_run(project, "ok") == 1
        forget_runs(project)
    assert flakes(project) == {("my-crate::it", "flaky")}
    assert kinds(run(project, "--flaky", "pass", *CARGO, "-q", expect=0)) == ["flaky"]


@either_runner
def test_an_excused_failure_hides_no_later_binary_or_longer_name(project, runner):
    quarantine(project, "my-crate", "broken")
    crate(project, lib=BROKEN + '#[test] fn broken_not() { nth("similar"); }', integration=OK)
    result = run(project, *runner, expect=0)
    assert (kinds(result), counts(result)) == (["broken"], (2, 1, 0))
    assert [times_run(project, name) for name in ("broken", "similar", "ok")] == [3, 2, 1]

    crate(project, lib=BROKEN, integration=BROKEN)
    assert ("failed", "my-crate::it broken") in found(run(project, *runner, expect=1))


@either_runner
def test_the_users_filter_holds_in_every_rerun(project, runner):
    quarantine(project, "my-crate", "broken")
    crate(project, lib=BROKEN + OK + '#[test] fn broken_not() { nth("similar"); }')
    run(project, *runner, "brok", expect=0)
    assert (times_run(project, "similar"), times_run(project, "ok")) == (2, 0)


def test_an_order_dependent_test_is_red(project):
    dirty = "use std::sync::atomic::*; static DIRTY: AtomicBool = AtomicBool::new(false);"
    tests = """#[test] fn a() { DIRTY.store(true, Ordering::SeqCst) }
        #[test] fn b() { assert!(!DIRTY.load(Ordering::SeqCst)) }"""
    crate(project, lib="", integration=dirty + tests)
    assert kinds(run(project, "--flaky", "pass", *CARGO, "--", "--test-threads=1", expect=1)) == [
        "order-dependent"
    ]


def test_a_binary_that_exits_early_or_has_no_harness_is_red(project):
    crate(project, lib=OK, integration="#[test] fn leaves() { std::process::exit(0) }")
    run(project, *CARGO, expect=1)
    quarantine(project, "my-crate", "broken")
    crate(
        project,
        lib=BROKEN,
        integration="fn main() { std::process::exit(3) }",
        manifest='[[test]]\nname = "it"\nharness = false\n',
    )
    assert ("outside-test", "my-crate::it") in found(run(project, *CARGO, expect=1))


def test_a_doc_test_can_be_quarantined(project):
    crate(
        project,
        lib="/// ```\n/// panic!()\n/// ```\npub fn bad() {}\n"
        "/// ```\n/// let _ = 1;\n/// ```\npub fn good() {}",
    )
    [(kind, subject)] = found(run(project, "--retries", "1", *CARGO, expect=1))
    assert (kind, subject.split(" (line")[0]) == ("failed", "my-crate::doc src/lib.rs - bad")
    quarantine(project, *subject.split(" ", 1))
    assert kinds(run(project, "--retries", "0", *CARGO, expect=0)) == ["broken"]


@either_runner
def test_a_compile_error_is_red(project, runner):
    crate(project, lib="nonsense")
    assert "no-tests" in kinds(run(project, *runner, expect=1))


def test_nextests_own_report_and_retries_are_respected(project):
    crate(project, lib=OK + FLAKY + BROKEN)
    project.write(
        ".config/nextest.toml", '[profile.ci]\nretries = 1\n[profile.ci.junit]\npath = "junit.xml"\n'
    )
    assert kinds(run(project, *NEXTEST, "--profile", "ci", expect=1)) == ["failed", "flaky"]
    assert counts(project.json("parse", "target/nextest/ci/junit.xml")) == (2, 1, 0)


def test_a_confirming_run_stays_in_its_partition(project):
    crate(project, lib=BROKEN + '#[test] fn c() { panic!() } #[test] fn d() { nth("d"); }')
    quarantine(project, "my-crate", "broken")
    assert kinds(run(project, *NEXTEST, "--partition", "count:1/2", expect=0)) == ["broken"]
    assert times_run(project, "d") == 2


def test_one_crates_quarantine_does_not_skip_anothers_unrun_namesake(project):
    project.write("Cargo.toml", '[workspace]\nmembers = ["a", "b"]\n')
    for name, first in (("a", ""), ("b", "#[test] fn aborts() { std::process::abort() }")):
        project.write(f"{name}/Cargo.toml", f'[package]\nname = "{name}"\nversion = "0.1.0"\n')
        project.write(f"{name}/src/lib.rs", first + "#[test] fn works() { panic!() }")
    quarantine(project, "a", "works")
    quarantine(project, "b", "aborts")
    run(project, "--retries", "0", *CARGO, "--lib", "--", "--test-threads=1", expect=1)
