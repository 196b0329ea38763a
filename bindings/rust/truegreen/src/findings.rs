use std::fmt;
use std::process::{self, Termination};

use crate::ffi::{ErrorOut, Owned};
use crate::records::records;
use crate::text::lend;
use crate::{sys, ExitCode, Format, Records, Rendered, Result, Severity, Text, Verdict};

/// A verdict, and the findings behind it. Every check ends in one.
///
/// `Ok(findings)` does not mean that the check passed. Call [`require`](Self::require), or return the findings
/// from `main` or a test. To drop them unread is a warning:
///
/// ```compile_fail
/// #![deny(unused_must_use)]
/// truegreen::Findings::unjudged("no cluster").unwrap();
/// ```
#[must_use = "a check that found a violation still returns Ok; call `require`, or read the verdict"]
pub struct Findings(Owned<sys::tg_findings>);

/// One thing that a check found.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// A stable word, such as "flaky".
    pub kind: Text<'a>,
    /// An error makes the verdict red.
    pub severity: Severity,
    /// What it is about.
    pub subject: Text<'a>,
    /// What was found.
    pub message: Text<'a>,
    /// What changed, if that can be shown.
    pub diff: Text<'a>,
    /// A test's own output; empty without the option "details".
    pub detail: Text<'a>,
    /// What to do next.
    pub advice: Text<'a>,
    /// The reason, if the settings accept this finding.
    pub accepted: Text<'a>,
}

impl Findings {
    pub(crate) fn create(
        make: impl FnOnce(*mut *mut sys::tg_findings, ErrorOut) -> sys::tg_status,
    ) -> Result<Self> {
        Owned::create(make).map(Self)
    }

    /// The findings of a check that could not be made.
    pub fn unjudged(message: impl AsRef<[u8]>) -> Result<Self> {
        Self::create(|out, error| unsafe { sys::tg_findings_unjudged(out, lend(&message), error) })
    }

    /// Only green is a pass.
    #[must_use]
    pub fn verdict(&self) -> Verdict {
        unsafe { sys::tg_findings_verdict(self.0.get()) }.into()
    }

    /// What a program should exit with. It follows the verdict, but is green under the option "report-only".
    #[must_use]
    pub fn exit_code(&self) -> ExitCode {
        unsafe { sys::tg_findings_exit_code(self.0.get()) }.into()
    }

    /// Whether the exit code is green.
    #[must_use]
    pub fn passed(&self) -> bool {
        self.exit_code() == ExitCode::Green
    }

    /// Panics with the findings unless the check [`passed`](Self::passed).
    #[track_caller]
    pub fn require(&self) {
        assert!(self.passed(), "{self}");
    }

    /// The findings, worst first.
    pub fn iter(&self) -> impl Records<Item = Finding<'_>> {
        records(
            unsafe { sys::tg_findings_count(self.0.get()) },
            |first, out, count, stride| unsafe {
                sys::tg_findings_get(self.0.get(), first, out, count, stride)
            },
            |raw, _| unsafe {
                Finding {
                    kind: Text::from_raw(raw.kind),
                    severity: raw.severity.into(),
                    subject: Text::from_raw(raw.subject),
                    message: Text::from_raw(raw.message),
                    diff: Text::from_raw(raw.diff),
                    detail: Text::from_raw(raw.detail),
                    advice: Text::from_raw(raw.advice),
                    accepted: Text::from_raw(raw.accepted),
                }
            },
        )
    }

    /// Totals by name, such as "passed".
    pub fn counters(&self) -> impl Records<Item = (Text<'_>, i64)> {
        records(
            unsafe { sys::tg_findings_counter_count(self.0.get()) },
            |first, out, count, stride| unsafe {
                sys::tg_findings_counters(self.0.get(), first, out, count, stride)
            },
            |raw, _| (unsafe { Text::from_raw(raw.name) }, raw.value),
        )
    }

    /// A text that goes with the verdict, such as "state". Empty if there is none of that name.
    pub fn field(&self, name: &str) -> Text<'_> {
        unsafe { Text::from_raw(sys::tg_findings_field(self.0.get(), lend(name))) }
    }

    /// As text, JSON or Markdown.
    pub fn render(&self, format: Format) -> Result<Rendered> {
        Rendered::create(|out, error| unsafe {
            sys::tg_findings_render(self.0.get(), format.into(), out, error)
        })
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.render(Format::Text) {
            Ok(text) => text.fmt(out),
            Err(error) => write!(out, "{:?} (cannot show the findings: {error})", self.verdict()),
        }
    }
}

impl fmt::Debug for Findings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let items: Vec<_> = self.iter().collect();
        out.debug_struct("Findings").field("verdict", &self.verdict()).field("items", &items).finish()
    }
}

/// Prints the findings to standard error, and exits as the command would.
impl Termination for Findings {
    fn report(self) -> process::ExitCode {
        eprint!("{self}");
        u8::try_from(u32::from(self.exit_code())).map_or(process::ExitCode::FAILURE, Into::into)
    }
}
