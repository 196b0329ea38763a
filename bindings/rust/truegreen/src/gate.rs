use std::ffi::OsStr;

use crate::cancel::token;
use crate::ffi::{output, Owned};
use crate::text::{lend, lend_all};
use crate::{sys, Cancel, Findings, Options, Report, Result};

/// Runs a test command, with no shell, then retries and confirms as needed. Its output goes to
/// [`Options::stream_fd`]. If it is cancelled while a command runs, the findings are unjudged.
pub fn run(
    command: impl IntoIterator<Item = impl AsRef<OsStr>>,
    options: &Options,
    cancel: Option<&Cancel>,
) -> Result<Findings> {
    let options = options.raw()?;
    lend_all(command, |words, count| {
        Findings::create(|out, error| unsafe {
            sys::tg_run(out, words, count, options.get(), token(cancel), error)
        })
    })
}

/// The gate for one run that the caller makes. It judges once:
///
/// ```compile_fail,E0382
/// # fn twice(gate: truegreen::Gate, report: &truegreen::Report) {
/// let first = gate.judge(report, 0);
/// let second = gate.judge(report, 0);
/// # }
/// ```
#[derive(Debug)]
#[must_use = "a gate checks nothing until it judges a report"]
pub struct Gate {
    handle: Owned<sys::tg_gate>,
    // The token must outlive the gate, and fields drop in order.
    _cancel: Option<Cancel>,
}

impl Gate {
    /// Loads the quarantine and hashes the work tree. Open it before the tests run where you can: then a run
    /// during which the code changed is known, and is not recorded.
    pub fn open(options: &Options, cancel: Option<&Cancel>) -> Result<Self> {
        let options = options.raw()?;
        let handle = Owned::create(|out, error| unsafe {
            sys::tg_gate_open(out, options.get(), token(cancel), error)
        })?;
        Ok(Self { handle, _cancel: cancel.cloned() })
    }

    /// Whether the quarantine excuses a failure of this test, or subtest, under this run's variant.
    pub fn excuses(&self, package: impl AsRef<[u8]>, test: impl AsRef<[u8]>) -> Result<bool> {
        output(|out, error| unsafe {
            sys::tg_gate_excuses(self.handle.get(), lend(&package), lend(&test), out, error)
        })
    }

    /// Records and judges the run. `exit_code` is the runner's, or minus the signal that killed it. One that is
    /// not zero is red without the option "allow-unconfirmed".
    pub fn judge(mut self, report: &Report, exit_code: i32) -> Result<Findings> {
        Findings::create(|out, error| unsafe {
            sys::tg_gate_judge(self.handle.get_mut(), report.0.get(), exit_code, out, error)
        })
    }
}
