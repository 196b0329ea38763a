//! What is particular to Rust. The scenarios in tests/scenarios cover what every binding shares.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{self, Termination};
use std::time::Duration;
use std::{env, io, thread};

use truegreen::choices::Flaky;
use truegreen::*;

struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        let name = format!("truegreen-{}-{:?}", process::id(), thread::current().id());
        let path = env::temp_dir().join(name);
        fs::create_dir_all(path.join("work")).unwrap();
        Self(path)
    }

    fn options(&self) -> Options {
        Options::new().directory(self.0.join("work")).cache_dir(self.0.join("cache"))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).unwrap();
    }
}

fn report_of(mut bytes: &[u8]) -> Report {
    let mut reader = ReportReader::new(&Options::new()).unwrap();
    io::copy(&mut bytes, &mut reader).unwrap();
    reader.finish().unwrap()
}

fn judge(options: &Options, tap: &str) -> Findings {
    Gate::open(options, None).unwrap().judge(&report_of(tap.as_bytes()), 0).unwrap()
}

#[test]
fn the_library_has_the_version_of_the_crate() {
    assert_eq!(version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn an_error_has_a_status_and_names_the_file() {
    let error = Report::read(["no-such-report.xml"], &Options::new(), None).unwrap_err();
    assert_eq!(error.status(), Status::NotFound);
    assert!(error.to_string().contains("no-such-report.xml"));
    assert_eq!(Quarantine::load("a\0b").unwrap_err().status(), Status::Argument);
}

#[test]
fn typed_options_reach_the_library() {
    let typed =
        Options::new().retry_budget(Duration::from_micros(1500)).flaky(Flaky::Pass).variant("db", "pg");
    typed.retries(3).details(true).validate().unwrap();
    for bad in [Options::new().retries(-1), Options::new().retry_budget(Duration::MAX)] {
        assert_eq!(Journal::open(&bad).unwrap_err().status(), Status::Argument);
    }
    let scratch = Scratch::new();
    let [plain, labelled] = [scratch.options(), scratch.options().variant("db", "pg")]
        .map(|options| Fingerprint::take(&options, None).unwrap());
    assert_ne!(plain.workspace(), labelled.workspace());
    assert_eq!(plain.tree(), labelled.tree());
    assert!(plain.render(Format::Json).unwrap().to_string().contains(&plain.workspace().to_string()));
}

#[test]
fn output_streams_only_to_a_descriptor_that_the_options_own() {
    let scratch = Scratch::new();
    let log = scratch.0.join("log");
    let options = scratch.options().stream_fd(File::create(&log).unwrap());
    run(["sh", "-c", "echo 1..1; echo ok 1"], &options, None).unwrap().require();
    assert_eq!(fs::read_to_string(log).unwrap(), "1..1\nok 1\n");
    assert_eq!(Options::new().set("stream-fd", "1").validate().unwrap_err().status(), Status::Argument);
}

#[test]
fn findings_pass_only_when_green() {
    let scratch = Scratch::new();
    let red = judge(&scratch.options(), "1..2\nok 1 - good\nnot ok 2 - bad\n");
    assert_eq!((red.verdict(), red.passed()), (Verdict::Red, false));
    assert_eq!(red.iter().next().unwrap().severity, Severity::Error);
    assert!(red.counters().any(|(name, value)| name == "passed" && value == 1));
    assert!(red.field("no such field").is_empty());
    let panic = thread::scope(|scope| scope.spawn(|| red.require()).join().unwrap_err());
    assert!(panic.downcast_ref::<String>().unwrap().contains("bad"));

    assert_eq!(red.report(), process::ExitCode::from(1));
    assert_eq!(Findings::unjudged("no cluster").unwrap().report(), process::ExitCode::from(2));
    assert_eq!(judge(&scratch.options(), "1..1\nok 1\n").report(), process::ExitCode::SUCCESS);
    assert!(judge(&scratch.options().report_only(true), "1..1\nnot ok 1\n").passed());
}

#[test]
fn an_unknown_number_is_never_taken_for_a_known_value() {
    assert_eq!(ExitCode::from(99), ExitCode::Unrecognized(99));
}

#[test]
fn records_are_right_across_batches_and_from_both_ends() {
    let lines: String = (1..=100).map(|number| format!("ok {number} - t{number}\n")).collect();
    let report = report_of(format!("1..100\n{lines}").as_bytes());
    let names: Vec<_> = (1..=100).map(|number| format!("t{number}")).collect();
    assert!(report.tests().map(|test| test.name).eq(&names));
    assert!(report.tests().rev().map(|test| test.name).eq(names.iter().rev()));

    let mut tests = report.tests();
    assert_eq!(tests.nth(47).unwrap().name, "t48");
    assert_eq!(tests.next_back().unwrap().name, "t100");
    assert_eq!(tests.next().unwrap().name, "t49");
    assert_eq!(tests.len(), 50);
    assert!(tests.nth(usize::MAX).is_none() && tests.next().is_none());
}

#[test]
fn a_report_shows_its_subtests_and_problems() {
    let report = report_of(
        b"=== RUN   TestA\n=== RUN   TestA/x\n    a_test.go:1: boom\n--- FAIL: TestA (0.50s)\n    \
          --- FAIL: TestA/x (0.25s)\n",
    );
    let attempt = report.tests().next().unwrap().attempts().next().unwrap();
    let subtest = attempt.subtests().next().unwrap();
    assert_eq!((attempt.seconds, subtest.seconds, subtest.outcome), (0.5, 0.25, Outcome::Fail));
    assert_eq!(subtest.name, "TestA/x");
    assert!(subtest.detail.to_str().unwrap().contains("boom"));
    assert_eq!(report.problems().next().unwrap().kind, "incomplete");
    assert!(report.render(Format::Junit, &Options::new()).unwrap().to_string().contains("<testcase"));
}

#[test]
fn text_need_not_be_utf8() {
    let scratch = Scratch::new();
    let path = scratch.0.join(OsStr::from_bytes(b"caf\xe9.json"));
    assert_eq!(Quarantine::load(&path).unwrap().path(), Some(path.as_path()));
    let text = Text::from(&b"caf\xe9"[..]);
    assert!(text.to_str().is_err());
    assert_eq!(format!("{text} {text:?}"), "caf\u{fffd} \"caf\\xE9\"");
}

#[test]
fn a_quarantine_entry_keeps_every_field() {
    let scratch = Scratch::new();
    let variant = ["db=pg".into()];
    let mut entry = QuarantineEntry::new("p", "t");
    (entry.note, entry.owner, entry.ticket) = ("note".into(), "owner".into(), "ticket".into());
    (entry.variant, entry.added_unix, entry.expires_unix) = (&variant, 86_400, 86_400 * 60_000);
    let mut quarantine = Quarantine::new().unwrap();
    assert_eq!(quarantine.path(), None);
    assert_eq!(quarantine.add([entry, QuarantineEntry::new("p", "u")]).unwrap(), 2);
    quarantine.save_as(scratch.0.join("q.json")).unwrap();

    let loaded = Quarantine::load(scratch.0.join("q.json")).unwrap();
    assert_eq!(loaded.entries().next(), Some(entry));
    assert!(loaded.entries().last().unwrap().variant.is_empty());
    assert!(loaded.contains("p", "t", &["db=pg"]) && !loaded.contains("p", "t", &[]));
    assert_eq!(loaded.blocked().collect::<Vec<_>>(), [("p".into(), &["t".into(), "u".into()][..])]);
    let gate = Gate::open(&scratch.options().quarantine(scratch.0.join("q.json")), None).unwrap();
    assert!(gate.excuses("p", "u").unwrap() && !gate.excuses("p", "t").unwrap());
}

#[test]
fn an_observation_keeps_every_field() {
    let scratch = Scratch::new();
    let mut failure = Observation::new("p", "t", "code", Outcome::Fail);
    (failure.source, failure.detail, failure.tree) = ("retry".into(), "boom".into(), "tree".into());
    (failure.unix_time, failure.seconds) = (1_700_000_000, 1.5);
    let journal = Journal::open(&scratch.options()).unwrap();
    journal.record([failure]).unwrap();
    assert_eq!(journal.load(None).unwrap().iter().collect::<Vec<_>>(), [failure]);
    let copy = File::create(scratch.0.join("copy")).unwrap();
    journal.export_to(&copy, Format::Text, &Options::new().details(true), None).unwrap();
    assert!(fs::read_to_string(scratch.0.join("copy")).unwrap().contains("boom"));

    let flakes = Flakes::detect([failure, Observation::new("p", "t", "code", Outcome::Pass)]).unwrap();
    let evidence = flakes.iter().next().unwrap().evidence().next().unwrap();
    assert_eq!(evidence.sources, ["retry", "run"]);
    assert_eq!((evidence.detail, evidence.first_unix), (failure.detail, failure.unix_time));
}

#[test]
fn threads_share_a_journal() {
    let scratch = Scratch::new();
    let journal = &Journal::open(&scratch.options()).unwrap();
    thread::scope(|scope| {
        for outcome in [Outcome::Pass, Outcome::Fail, Outcome::Pass, Outcome::Pass] {
            let one = Observation::new("p", "t", "code", outcome);
            scope.spawn(move || (0..50).for_each(|_| journal.record([one]).unwrap()));
        }
    });
    let totals: Vec<_> =
        journal.detect(None).unwrap().iter().map(|flake| (flake.passes, flake.fails)).collect();
    assert_eq!(totals, [(150, 50)]);
}

#[test]
fn another_thread_cancels_a_run() {
    let (scratch, cancel) = (Scratch::new(), Cancel::new().unwrap());
    let findings = thread::scope(|scope| {
        let running =
            scope.spawn(|| run(["sh", "-c", "echo 1..1; sleep 60"], &scratch.options(), Some(&cancel)));
        while cancel.progress() == 0 && !running.is_finished() {
            thread::sleep(Duration::from_millis(5));
        }
        cancel.request();
        running.join().unwrap()
    });
    assert_eq!(findings.unwrap().verdict(), Verdict::Unjudged);
}
