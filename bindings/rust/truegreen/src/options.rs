use std::ffi::OsString;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::Arc;
use std::time::Duration;

use crate::choices::DESCRIPTOR_OPTIONS;
use crate::ffi::{call, Owned};
use crate::text::lend;
use crate::{sys, Error, Result, Status};

/// One set serves every call, and each call reads those that concern it. What is set here wins over the
/// workspace's `.truegreen/config.toml`. A bad value is an error of the call that is given it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options(Vec<(String, Value)>);

#[derive(Clone, Debug)]
enum Value {
    Spelled(OsString),
    Descriptor(Arc<OwnedFd>),
}

impl Options {
    /// The defaults.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Sets an option, or adds to a list, by its command-line spelling: `set("retry-budget", "30s")`.
    pub fn set(mut self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.0.push((name.into(), Value::Spelled(OsString::from_vec(value.as_ref().into()))));
        self
    }

    /// Fails with [`Status::Argument`] for an unknown name or a bad value, as any call would.
    pub fn validate(&self) -> Result<()> {
        self.raw().map(drop)
    }

    // Rounded up, because zero can mean "no limit".
    pub(crate) fn set_duration(self, name: &str, value: Duration) -> Self {
        self.set(name, format!("{}ms", value.as_nanos().div_ceil(1_000_000)))
    }

    pub(crate) fn set_descriptor(mut self, name: &str, value: impl Into<OwnedFd>) -> Self {
        self.0.push((name.into(), Value::Descriptor(Arc::new(value.into()))));
        self
    }

    pub(crate) fn raw(&self) -> Result<Owned<sys::tg_options>> {
        let mut raw = Owned::create(|out, error| unsafe { sys::tg_options_new(out, error) })?;
        for (name, value) in &self.0 {
            let spelled = match value {
                // Safe code must not write to a descriptor that it does not own.
                Value::Spelled(_) if DESCRIPTOR_OPTIONS.contains(&name.as_str()) => {
                    return Err(Error::new(Status::Argument, format!("set '{name}' with its own method")));
                }
                Value::Spelled(text) => text.clone(),
                Value::Descriptor(file) => file.as_raw_fd().to_string().into(),
            };
            let value = lend(spelled.as_bytes());
            call(|error| unsafe { sys::tg_options_parse(raw.get_mut(), lend(name), value, error) })?;
        }
        Ok(raw)
    }
}
