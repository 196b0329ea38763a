use std::ffi::OsStr;

use crate::cancel::token;
use crate::ffi::Owned;
use crate::text::{lend, lend_all};
use crate::{sys, Cancel, Format, Options, Rendered, Result, Text};

/// The content of the code plus its variant. Only verdicts at one fingerprint can conflict.
#[derive(Debug)]
pub struct Fingerprint(Owned<sys::tg_fingerprint>);

impl Fingerprint {
    /// The fingerprints of all the tests, under no flags.
    pub fn take(options: &Options, cancel: Option<&Cancel>) -> Result<Self> {
        Self::for_command(None::<&str>, options, cancel)
    }

    /// The fingerprints that [`run`](crate::run) would use for this command. It runs no test.
    pub fn for_command(
        command: impl IntoIterator<Item = impl AsRef<OsStr>>,
        options: &Options,
        cancel: Option<&Cancel>,
    ) -> Result<Self> {
        let options = options.raw()?;
        lend_all(command, |words, count| {
            Owned::create(|out, error| unsafe {
                sys::tg_fingerprint_take(out, words, count, options.get(), token(cancel), error)
            })
        })
        .map(Self)
    }

    /// The workspace's, in hex.
    pub fn workspace(&self) -> Text<'_> {
        self.of("")
    }

    /// A Go package's own. Any other name gives the workspace's.
    pub fn of(&self, package: impl AsRef<[u8]>) -> Text<'_> {
        unsafe { Text::from_raw(sys::tg_fingerprint_of(self.0.get(), lend(&package))) }
    }

    /// The hash of the work tree alone.
    pub fn tree(&self) -> Text<'_> {
        unsafe { Text::from_raw(sys::tg_fingerprint_tree(self.0.get())) }
    }

    /// As text or JSON, with every input if it was taken with the option "explain".
    pub fn render(&self, format: Format) -> Result<Rendered> {
        Rendered::create(|out, error| unsafe {
            sys::tg_fingerprint_render(self.0.get(), format.into(), out, error)
        })
    }
}
