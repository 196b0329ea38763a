use std::ffi::OsStr;
use std::io;

use crate::cancel::token;
use crate::ffi::{call, Owned};
use crate::records::records;
use crate::text::{lend, lend_all};
use crate::{sys, Cancel, Format, Options, Outcome, Records, Rendered, Result, Text};

/// What a runner wrote, and no more: only a [`Gate`](crate::Gate) can say that a run was green.
///
/// What it gives is borrowed from it:
///
/// ```compile_fail,E0505
/// # fn outlive(report: truegreen::Report) {
/// let name = report.tests().next().unwrap().name;
/// drop(report);
/// println!("{name}");
/// # }
/// ```
#[derive(Debug)]
pub struct Report(pub(crate) Owned<sys::tg_report>);

/// Distinct tests by their last attempt. Subtests are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Those that passed.
    pub passed: usize,
    /// Those that failed or timed out.
    pub failed: usize,
    /// Those that were skipped.
    pub skipped: usize,
    /// Those that both passed and failed, counted again here.
    pub flaky: usize,
}

/// A test in a report.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Test<'a> {
    /// Its package, class or binary.
    pub package: Text<'a>,
    /// Its name there.
    pub name: Text<'a>,
    /// Of the last attempt.
    pub outcome: Outcome,
    /// Of the last attempt.
    pub seconds: f64,
    /// One attempt passed, and another failed.
    pub flaky: bool,
    /// Several tests share this name; the one attempt is their worst.
    pub ambiguous: bool,
    report: &'a Report,
    index: usize,
    attempt_count: usize,
}

/// One attempt at a test.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attempt<'a> {
    /// How it ended.
    pub outcome: Outcome,
    /// How long it ran.
    pub seconds: f64,
    /// A failure's output, which can hold secrets.
    pub detail: Text<'a>,
    /// Replayed from Go's cache.
    pub cached: bool,
    /// It counts as failed, but something else may have ended it or kept it from starting.
    pub interrupted: bool,
    report: &'a Report,
    test: usize,
    index: usize,
    subtest_count: usize,
}

/// A Go subtest at any depth, a case in an executable, or a TAP subtest.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Subtest<'a> {
    /// In full: "TestTable/case/inner".
    pub name: Text<'a>,
    /// How it ended.
    pub outcome: Outcome,
    /// How long it ran.
    pub seconds: f64,
    /// A failure's output, which can hold secrets.
    pub detail: Text<'a>,
}

/// A failure outside any test, or a sign that the run is incomplete.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// A stable word, such as "build_failed" or "incomplete".
    pub kind: Text<'a>,
    /// Where it happened, if known.
    pub package: Text<'a>,
    /// What happened.
    pub message: Text<'a>,
    /// The runner's output, which can hold secrets.
    pub detail: Text<'a>,
}

impl Report {
    /// Reads files of any known format into one report. Damage is a [`Problem`], not an error.
    pub fn read(
        paths: impl IntoIterator<Item = impl AsRef<OsStr>>,
        options: &Options,
        cancel: Option<&Cancel>,
    ) -> Result<Self> {
        let options = options.raw()?;
        lend_all(paths, |paths, count| {
            Owned::create(|out, error| unsafe {
                sys::tg_report_read(out, paths, count, options.get(), token(cancel), error)
            })
        })
        .map(Self)
    }

    /// How many tests ended in each way.
    pub fn counts(&self) -> Counts {
        let mut raw = sys::tg_counts::default();
        unsafe { sys::tg_report_counts(self.0.get(), &mut raw, size_of::<sys::tg_counts>()) };
        Counts { passed: raw.passed, failed: raw.failed, skipped: raw.skipped, flaky: raw.flaky }
    }

    /// The tests, in order of first appearance.
    pub fn tests(&self) -> impl Records<Item = Test<'_>> {
        records(
            unsafe { sys::tg_report_test_count(self.0.get()) },
            |first, out, count, stride| unsafe {
                sys::tg_report_tests(self.0.get(), first, out, count, stride)
            },
            |raw, index| unsafe {
                Test {
                    package: Text::from_raw(raw.package),
                    name: Text::from_raw(raw.name),
                    outcome: raw.outcome.into(),
                    seconds: raw.seconds,
                    flaky: raw.flaky,
                    ambiguous: raw.ambiguous,
                    report: self,
                    index,
                    attempt_count: raw.attempt_count,
                }
            },
        )
    }

    /// What went wrong outside the tests.
    pub fn problems(&self) -> impl Records<Item = Problem<'_>> {
        records(
            unsafe { sys::tg_report_problem_count(self.0.get()) },
            |first, out, count, stride| unsafe {
                sys::tg_report_problems(self.0.get(), first, out, count, stride)
            },
            |raw, _| unsafe {
                Problem {
                    kind: Text::from_raw(raw.kind),
                    package: Text::from_raw(raw.package),
                    message: Text::from_raw(raw.message),
                    detail: Text::from_raw(raw.detail),
                }
            },
        )
    }

    /// As text, JSON or JUnit. The last two hold every detail.
    pub fn render(&self, format: Format, options: &Options) -> Result<Rendered> {
        let options = options.raw()?;
        Rendered::create(|out, error| unsafe {
            sys::tg_report_render(self.0.get(), format.into(), options.get(), out, error)
        })
    }
}

impl<'a> Test<'a> {
    /// In order. There is at least one.
    pub fn attempts(&self) -> impl Records<Item = Attempt<'a>> {
        let (report, test) = (self.report, self.index);
        records(
            self.attempt_count,
            move |first, out, count, stride| unsafe {
                sys::tg_report_attempts(report.0.get(), test, first, out, count, stride)
            },
            move |raw, index| Attempt {
                outcome: raw.outcome.into(),
                seconds: raw.seconds,
                detail: unsafe { Text::from_raw(raw.detail) },
                cached: raw.cached,
                interrupted: raw.interrupted,
                report,
                test,
                index,
                subtest_count: raw.subtest_count,
            },
        )
    }
}

impl<'a> Attempt<'a> {
    /// The subtests at every depth.
    pub fn subtests(&self) -> impl Records<Item = Subtest<'a>> {
        let (report, test, attempt) = (self.report, self.test, self.index);
        records(
            self.subtest_count,
            move |first, out, count, stride| unsafe {
                sys::tg_report_subtests(report.0.get(), test, attempt, first, out, count, stride)
            },
            |raw, _| unsafe {
                Subtest {
                    name: Text::from_raw(raw.name),
                    outcome: raw.outcome.into(),
                    seconds: raw.seconds,
                    detail: Text::from_raw(raw.detail),
                }
            },
        )
    }
}

/// Reads one stream, such as a command's whole output, in pieces of any size. It is an [`io::Write`].
#[derive(Debug)]
pub struct ReportReader(Owned<sys::tg_report_reader>);

impl ReportReader {
    /// A reader that has been fed nothing.
    pub fn new(options: &Options) -> Result<Self> {
        let options = options.raw()?;
        Owned::create(|out, error| unsafe { sys::tg_report_reader_new(out, options.get(), error) }).map(Self)
    }

    /// After a failure, every later call fails too.
    pub fn feed(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        call(|error| unsafe { sys::tg_report_reader_feed(self.0.get_mut(), lend(&bytes), error) })
    }

    /// Fails if the stream held no results.
    pub fn finish(mut self) -> Result<Report> {
        Owned::create(|out, error| unsafe { sys::tg_report_reader_finish(self.0.get_mut(), out, error) })
            .map(Report)
    }
}

impl io::Write for ReportReader {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.feed(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
