//! Tells whether a green build can be believed. This is a thin, safe layer over libtruegreen.
//!
//! ```no_run
//! use truegreen::{Findings, Options, Result};
//!
//! fn main() -> Result<Findings> {
//!     truegreen::run(["cargo", "test"], &Options::new().retries(3), None)
//! }
//! ```
//!
//! An [`Error`] means that a call could not be made. A check that finds a violation succeeds, with red
//! [`Findings`]. Results are read lazily, and their [`Text`] is borrowed from the value that gave it.

// Each `unsafe` block makes one call under the conventions of core.h, which the types in ffi.rs uphold.

pub mod choices;

mod babysit;
mod cancel;
mod checker;
mod contract;
mod destructors;
mod enums;
mod error;
mod ffi;
mod findings;
mod fingerprint;
mod flakes;
mod gate;
mod guard;
mod history;
mod journal;
mod kube;
mod options;
mod quarantine;
mod records;
mod report;
mod snapshot;
mod text;

pub use babysit::*;
pub use cancel::Cancel;
pub use contract::*;
pub use enums::*;
pub use error::*;
pub use findings::*;
pub use fingerprint::*;
pub use flakes::*;
pub use gate::*;
pub use guard::*;
pub use history::*;
pub use journal::*;
pub use kube::*;
pub use options::*;
pub use quarantine::*;
pub use records::Records;
pub use report::*;
pub use snapshot::*;
pub use text::*;

use truegreen_sys as sys;

/// The version of the library that is running, as "MAJOR.MINOR.PATCH".
pub fn version() -> &'static str {
    unsafe { std::ffi::CStr::from_ptr(sys::tg_version()) }.to_str().unwrap_or_default()
}
