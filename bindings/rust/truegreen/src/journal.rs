use std::os::fd::{AsFd, AsRawFd};
use std::path::Path;

use crate::cancel::token;
use crate::ffi::{call, output, ErrorOut, Owned};
use crate::records::records;
use crate::text::lend_path;
use crate::{sys, Cancel, Flakes, Format, Options, Outcome, Records, Result, Text};

/// One verdict of one test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observation<'a> {
    /// The test's package, class or binary.
    pub package: Text<'a>,
    /// Its name there.
    pub test: Text<'a>,
    /// Names the code and the conditions; verdicts conflict only within one.
    pub fingerprint: Text<'a>,
    /// How it ended.
    pub outcome: Outcome,
    /// What made it, such as "retry"; empty means "run".
    pub source: Text<'a>,
    /// A failure's output.
    pub detail: Text<'a>,
    /// The work tree's hash, if known.
    pub tree: Text<'a>,
    /// In seconds; 0 means now.
    pub unix_time: i64,
    /// How long it ran.
    pub seconds: f64,
}

impl<'a> Observation<'a> {
    /// One with the required fields. The others can be assigned.
    pub fn new(
        package: impl Into<Text<'a>>,
        test: impl Into<Text<'a>>,
        fingerprint: impl Into<Text<'a>>,
        outcome: Outcome,
    ) -> Self {
        Self {
            package: package.into(),
            test: test.into(),
            fingerprint: fingerprint.into(),
            outcome,
            source: Text::default(),
            detail: Text::default(),
            tree: Text::default(),
            unix_time: 0,
            seconds: 0.0,
        }
    }

    #[inline]
    pub(crate) fn raw(self) -> sys::tg_observation {
        sys::tg_observation {
            package: self.package.raw(),
            test: self.test.raw(),
            fingerprint: self.fingerprint.raw(),
            outcome: self.outcome.into(),
            source: self.source.raw(),
            detail: self.detail.raw(),
            tree: self.tree.raw(),
            unix_time: self.unix_time,
            seconds: self.seconds,
        }
    }
}

/// What an import, an export or a compaction did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JournalTotals {
    /// Added, written or kept.
    pub observations: u64,
    /// Not added, because the journal held them.
    pub duplicates: u64,
    /// Not added, because they are no evidence.
    pub skips: u64,
    /// Dropped as old.
    pub aged_out: u64,
    /// Lines that could not be read.
    pub malformed_lines: u64,
}

fn totals(
    make: impl FnOnce(*mut sys::tg_journal_totals, usize, ErrorOut) -> sys::tg_status,
) -> Result<JournalTotals> {
    let sys::tg_journal_totals { observations, duplicates, skips, aged_out, malformed_lines } =
        output(|out, error| make(out, size_of::<sys::tg_journal_totals>(), error))?;
    Ok(JournalTotals { observations, duplicates, skips, aged_out, malformed_lines })
}

/// The journal of test verdicts. Any number of threads and processes may use one at once, and a call that fails
/// changes nothing.
#[derive(Debug)]
pub struct Journal(Owned<sys::tg_journal>);

impl Journal {
    /// The workspace's journal. Under the option "no-cache" it keeps nothing, and every call succeeds.
    pub fn open(options: &Options) -> Result<Self> {
        let options = options.raw()?;
        Owned::create(|out, error| unsafe { sys::tg_journal_open(out, options.get(), error) }).map(Self)
    }

    /// Appends all of the observations or none.
    pub fn record<'a>(&self, observations: impl IntoIterator<Item = Observation<'a>>) -> Result<()> {
        let raw: Vec<_> = observations.into_iter().map(Observation::raw).collect();
        let stride = size_of::<sys::tg_observation>();
        call(|error| unsafe {
            sys::tg_journal_record(self.0.shared(), raw.as_ptr(), raw.len(), stride, error)
        })
    }

    /// Adds a file of JSON lines, less what the journal holds already.
    pub fn import(&self, path: impl AsRef<Path>, cancel: Option<&Cancel>) -> Result<JournalTotals> {
        totals(|out, stride, error| unsafe {
            sys::tg_journal_import(self.0.shared(), lend_path(&path), token(cancel), out, stride, error)
        })
    }

    /// Replaces the file with one JSON line for each observation. Failure output needs the option "details".
    pub fn export(
        &self,
        path: impl AsRef<Path>,
        options: &Options,
        cancel: Option<&Cancel>,
    ) -> Result<JournalTotals> {
        let options = options.raw()?;
        totals(|out, stride, error| unsafe {
            sys::tg_journal_export(
                self.0.get(),
                options.get(),
                lend_path(&path),
                token(cancel),
                out,
                stride,
                error,
            )
        })
    }

    /// The same, to an open file. [`Format::Text`] writes the lines, and [`Format::Json`] one document.
    pub fn export_to(
        &self,
        file: impl AsFd,
        format: Format,
        options: &Options,
        cancel: Option<&Cancel>,
    ) -> Result<JournalTotals> {
        let (options, fd, cancel) = (options.raw()?, file.as_fd().as_raw_fd(), token(cancel));
        totals(|out, stride, error| unsafe {
            sys::tg_journal_export_fd(
                self.0.get(),
                options.get(),
                fd,
                format.into(),
                cancel,
                out,
                stride,
                error,
            )
        })
    }

    /// Merges repeated observations, and drops malformed lines and old fingerprints that have no conflict.
    pub fn compact(&self, cancel: Option<&Cancel>) -> Result<JournalTotals> {
        totals(|out, stride, error| unsafe {
            sys::tg_journal_compact(self.0.shared(), token(cancel), out, stride, error)
        })
    }

    /// The observations at this moment.
    pub fn load(&self, cancel: Option<&Cancel>) -> Result<Observations> {
        Owned::create(|out, error| unsafe { sys::tg_journal_load(self.0.get(), token(cancel), out, error) })
            .map(Observations)
    }

    /// The tests that both passed and failed at one fingerprint.
    pub fn detect(&self, cancel: Option<&Cancel>) -> Result<Flakes> {
        Owned::create(|out, error| unsafe {
            sys::tg_journal_detect_cancellable(self.0.get(), token(cancel), out, error)
        })
        .map(Flakes)
    }
}

/// A journal's observations at one moment.
#[derive(Debug)]
pub struct Observations(Owned<sys::tg_observations>);

impl Observations {
    /// Each of them.
    pub fn iter(&self) -> impl Records<Item = Observation<'_>> {
        records(
            unsafe { sys::tg_observations_count(self.0.get()) },
            |first, out, count, stride| unsafe {
                sys::tg_observations_get(self.0.get(), first, out, count, stride)
            },
            |raw, _| unsafe {
                Observation {
                    package: Text::from_raw(raw.package),
                    test: Text::from_raw(raw.test),
                    fingerprint: Text::from_raw(raw.fingerprint),
                    outcome: raw.outcome.into(),
                    source: Text::from_raw(raw.source),
                    detail: Text::from_raw(raw.detail),
                    tree: Text::from_raw(raw.tree),
                    unix_time: raw.unix_time,
                    seconds: raw.seconds,
                }
            },
        )
    }

    /// How many lines were skipped.
    pub fn malformed_lines(&self) -> u64 {
        unsafe { sys::tg_observations_malformed_lines(self.0.get()) }
    }
}
