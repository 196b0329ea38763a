use std::sync::Arc;

use crate::ffi::Owned;
use crate::{sys, Result};

/// Stops a long call from another thread, and shows its progress. Clones share one token, which stays cancelled.
#[derive(Clone, Debug)]
pub struct Cancel(Arc<Owned<sys::tg_cancel>>);

impl Cancel {
    /// A token that is not cancelled.
    pub fn new() -> Result<Self> {
        Owned::create(|out, error| unsafe { sys::tg_cancel_new(out, error) }).map(|token| Self(token.into()))
    }

    /// Running children receive SIGTERM, and are killed five seconds later or at a second request.
    pub fn request(&self) {
        self.request_with(0);
    }

    /// The same with another signal. Both are async-signal-safe.
    pub fn request_with(&self, signal: i32) {
        unsafe { sys::tg_cancel_request(self.0.shared(), signal) }
    }

    /// The bytes that calls with this token have read so far.
    pub fn progress(&self) -> u64 {
        unsafe { sys::tg_cancel_progress(self.0.get()) }
    }
}

pub(crate) fn token(cancel: Option<&Cancel>) -> *mut sys::tg_cancel {
    cancel.map_or(std::ptr::null_mut(), |cancel| cancel.0.shared())
}
