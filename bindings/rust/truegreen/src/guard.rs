use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::cancel::token;
use crate::ffi::{call, output, Owned};
use crate::snapshot::lend_domain;
use crate::text::{lend, lend_all};
use crate::{sys, Cancel, Collected, Findings, Options, Result, SpanKind, Text};

type Collector = Box<dyn FnMut() -> Collected + Send>;

/// Watches a run in this process. Most tests need only [`guard_test`].
#[must_use = "only `finish` gives the findings of the whole run"]
pub struct Guard {
    handle: Owned<sys::tg_guard>,
    domains: Vec<(String, Collector)>,
}

/// A test or fixture that a [`Guard`] knows of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(u64);

fn number(span: Option<Span>) -> u64 {
    span.map_or(0, |span| span.0)
}

fn supply(handle: &mut Owned<sys::tg_guard>, name: &str, collect: &mut Collector) -> Result<()> {
    lend_domain(collect(), |items, count, stride, failure| {
        call(|error| unsafe {
            sys::tg_guard_supply(handle.get_mut(), lend(name), items, count, stride, failure, error)
        })
    })
}

impl Guard {
    /// Takes the first snapshot.
    pub fn open(options: &Options, cancel: Option<&Cancel>) -> Result<Self> {
        let options = options.raw()?;
        let handle = Owned::create(|out, error| unsafe {
            sys::tg_guard_open(out, options.get(), token(cancel), error)
        })?;
        Ok(Self { handle, domains: Vec::new() })
    }

    /// An environment variable. Set it to "1" for a child, which is then still known once its parent has gone.
    pub fn marker(&self) -> Text<'_> {
        unsafe { Text::from_raw(sys::tg_guard_marker(self.handle.get())) }
    }

    /// Adds a domain of your own, collected now and at every check.
    pub fn add_domain(
        &mut self,
        name: &str,
        collect: impl FnMut() -> Collected + Send + 'static,
    ) -> Result<()> {
        let mut collect: Collector = Box::new(collect);
        supply(&mut self.handle, name, &mut collect)?;
        self.domains.push((name.to_owned(), collect));
        Ok(())
    }

    /// Begins a span. `parent` waits while it runs, and `modifies` is what it will change and undo.
    pub fn begin(
        &mut self,
        kind: SpanKind,
        name: &str,
        parent: Option<Span>,
        modifies: &[&str],
        reason: &str,
    ) -> Result<Span> {
        let guard = self.supplied()?;
        lend_all(modifies, |patterns, count| {
            output(|out, error| unsafe {
                sys::tg_guard_begin(
                    guard,
                    kind.into(),
                    lend(name),
                    number(parent),
                    patterns,
                    count,
                    lend(reason),
                    out,
                    error,
                )
            })
        })
        .map(Span)
    }

    /// A fixture that is set up keeps its changes, and is not suspected of others until it resumes.
    pub fn hold(&mut self, span: Span) -> Result<()> {
        let guard = self.supplied()?;
        call(|error| unsafe { sys::tg_guard_hold(guard, span.0, error) })
    }

    /// For a fixture that is about to be torn down.
    pub fn resume(&mut self, span: Span, parent: Option<Span>) -> Result<()> {
        let guard = self.supplied()?;
        call(|error| unsafe { sys::tg_guard_resume(guard, span.0, number(parent), error) })
    }

    /// Red for each change that the span has not undone.
    pub fn end(&mut self, span: Span) -> Result<Findings> {
        let guard = self.supplied()?;
        Findings::create(|out, error| unsafe { sys::tg_guard_end(guard, span.0, out, error) })
    }

    /// Hashes every file again, and gives the findings of the whole run.
    pub fn finish(mut self, cancel: Option<&Cancel>) -> Result<Findings> {
        let guard = self.supplied()?;
        Findings::create(|out, error| unsafe { sys::tg_guard_finish(guard, token(cancel), out, error) })
    }

    fn supplied(&mut self) -> Result<*mut sys::tg_guard> {
        for (name, collect) in &mut self.domains {
            supply(&mut self.handle, name, collect)?;
        }
        Ok(self.handle.get_mut())
    }
}

static SHARED: Mutex<Option<Guard>> = Mutex::new(None);

fn shared() -> MutexGuard<'static, Option<Guard>> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

extern "C" {
    fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    fn _exit(status: std::ffi::c_int) -> !;
}

// libtest has no hook for the end of a run. Exit handlers run last to first, so ours is added again after each
// call: it must run before the destructor of any C++ static that the call made.
fn arrange_closing_check() {
    assert_eq!(unsafe { atexit(closing_check) }, 0, "truegreen: cannot arrange the closing check");
}

extern "C" fn closing_check() {
    let report = match shared().take().map(|guard| guard.finish(None)) {
        Some(Ok(findings)) if !findings.passed() => findings.field("report").to_string(),
        Some(Err(error)) => format!("truegreen: {error}\n"),
        _ => return,
    };
    let _ = std::io::stderr().write_all(report.as_bytes());
    unsafe { _exit(101) }
}

/// The test that [`guard_test`] began. Dropping it panics if the test left the machine changed.
#[derive(Debug)]
#[must_use = "keep it in a variable until the test ends"]
pub struct GuardedTest(Span);

/// Guards the test on this thread, with the settings file's options. `modifies` is what it will change and undo.
/// The closing check runs as the process exits.
///
/// The first call sets an environment variable, by which orphaned processes are known. As with any `set_var`,
/// that races with C code that reads the environment on another thread; `--test-threads=1` rules it out.
///
/// # Panics
/// If the machine cannot be looked at.
pub fn guard_test(modifies: &[&str], reason: &str) -> GuardedTest {
    guard_test_with(|| Guard::open(&Options::new(), None), modifies, reason)
}

/// Like [`guard_test`], with options or domains of your own. Only the process's first test calls `open`.
///
/// # Panics
/// If the machine cannot be looked at.
pub fn guard_test_with(open: impl FnOnce() -> Result<Guard>, modifies: &[&str], reason: &str) -> GuardedTest {
    let mut shared = shared();
    let guard = shared.get_or_insert_with(|| {
        let guard = open().unwrap_or_else(|error| panic!("truegreen: {error}"));
        std::env::set_var(guard.marker().to_string(), "1");
        guard
    });
    let thread = std::thread::current();
    let span = guard.begin(SpanKind::Test, thread.name().unwrap_or("(unnamed)"), None, modifies, reason);
    arrange_closing_check();
    GuardedTest(span.unwrap_or_else(|error| panic!("truegreen: {error}")))
}

impl Drop for GuardedTest {
    fn drop(&mut self) {
        let ended = shared().as_mut().map(|guard| guard.end(self.0));
        arrange_closing_check();
        // A second panic would abort, and the closing check repeats these findings.
        match ended {
            _ if std::thread::panicking() => {}
            Some(Ok(findings)) => assert!(findings.passed(), "{}", findings.field("report")),
            Some(Err(error)) => panic!("truegreen: {error}"),
            None => {}
        }
    }
}
