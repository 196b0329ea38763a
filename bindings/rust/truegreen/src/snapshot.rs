use std::ffi::OsStr;
use std::path::Path;

use crate::cancel::token;
use crate::ffi::{call, Owned};
use crate::text::{lend, lend_all, lend_path};
use crate::{sys, Cancel, Findings, Options, Result};

/// The names and values of a domain of your own, or why they could not be collected, which makes the findings
/// unjudged.
pub type Collected = std::result::Result<Vec<(String, String)>, Box<dyn std::error::Error>>;

/// Lends a domain to `supply(items, count, stride, failure)`.
pub(crate) fn lend_domain<T>(
    collected: Collected,
    supply: impl FnOnce(*const sys::tg_state_item, usize, usize, sys::tg_str) -> T,
) -> T {
    let (pairs, failure) = match collected {
        Ok(pairs) => (pairs, String::new()),
        Err(error) => (Vec::new(), format!("the collector failed: {error}")),
    };
    let items: Vec<_> = pairs
        .iter()
        .map(|(name, value)| sys::tg_state_item { name: lend(name), value: lend(value) })
        .collect();
    supply(items.as_ptr(), items.len(), std::mem::size_of::<sys::tg_state_item>(), lend(&failure))
}

/// The state of the machine at one moment.
#[derive(Debug)]
pub struct Snapshot(Owned<sys::tg_snapshot>);

impl Snapshot {
    /// Looks at the machine; with `earlier`, in that snapshot's scope.
    pub fn take(earlier: Option<&Self>, options: &Options, cancel: Option<&Cancel>) -> Result<Self> {
        let options = options.raw()?;
        let earlier = earlier.map_or(std::ptr::null(), |snapshot| snapshot.0.get());
        Owned::create(|out, error| unsafe {
            sys::tg_snapshot_take(out, earlier, options.get(), token(cancel), error)
        })
        .map(Self)
    }

    /// Reads the newest snapshot of this name, or this file.
    pub fn load(name_or_file: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let options = options.raw()?;
        Owned::create(|out, error| unsafe {
            sys::tg_snapshot_load(out, lend_path(&name_or_file), options.get(), error)
        })
        .map(Self)
    }

    /// A note for each stored snapshot, oldest first: its subject is the name, and its message the file.
    pub fn list(options: &Options) -> Result<Findings> {
        let options = options.raw()?;
        Findings::create(|out, error| unsafe { sys::tg_snapshot_list(out, options.get(), error) })
    }

    /// Deletes every stored snapshot of this name.
    pub fn delete(name: &str, options: &Options) -> Result<()> {
        let options = options.raw()?;
        call(|error| unsafe { sys::tg_snapshot_delete(lend(name), options.get(), error) })
    }

    /// Adds a domain of your own.
    pub fn add_domain(&mut self, name: &str, collected: Collected) -> Result<()> {
        lend_domain(collected, |items, count, stride, failure| {
            call(|error| unsafe {
                sys::tg_snapshot_supply(self.0.get_mut(), lend(name), items, count, stride, failure, error)
            })
        })
    }

    /// Stores it. The findings' field "file" says where, and they are unjudged if a domain is missing.
    pub fn save(&self, name: &str, options: &Options) -> Result<Findings> {
        let options = options.raw()?;
        Findings::create(|out, error| unsafe {
            sys::tg_snapshot_save(out, self.0.get(), lend(name), options.get(), error)
        })
    }

    /// Red for any change between this snapshot and a later one.
    pub fn diff(&self, later: &Self, options: &Options) -> Result<Findings> {
        let options = options.raw()?;
        Findings::create(|out, error| unsafe {
            sys::tg_snapshot_diff(out, self.0.get(), later.0.get(), options.get(), error)
        })
    }

    /// Compares the machine with this snapshot. With domains of your own, use `take` and `diff`.
    pub fn check(&self, options: &Options, cancel: Option<&Cancel>) -> Result<Findings> {
        self.diff(&Self::take(Some(self), options, cancel)?, options)
    }
}

/// Runs a command, with no shell. Red if it fails, or leaves the machine changed.
pub fn run_guarded(
    command: impl IntoIterator<Item = impl AsRef<OsStr>>,
    options: &Options,
    cancel: Option<&Cancel>,
) -> Result<Findings> {
    let options = options.raw()?;
    lend_all(command, |words, count| {
        Findings::create(|out, error| unsafe {
            sys::tg_guard_run(out, words, count, options.get(), token(cancel), error)
        })
    })
}
