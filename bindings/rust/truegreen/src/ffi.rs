//! What every capability is written with: owned handles and checked calls. See also records.rs and text.rs.

use std::ffi::CStr;
use std::ptr::null_mut;

use crate::{sys, Error, Result};

pub(crate) type ErrorOut = *mut *mut sys::tg_error;

pub(crate) trait Handle {
    const FREE: unsafe extern "C" fn(*mut Self);
}

/// A handle that is freed on drop. It is NULL only where the library gives NULL a meaning.
#[derive(Debug)]
pub(crate) struct Owned<T: Handle>(*mut T);

// SAFETY: no handle is tied to a thread.
unsafe impl<T: Handle> Send for Owned<T> {}
// SAFETY: many threads may read a `const` handle, and only `shared` gives more to a shared reference.
unsafe impl<T: Handle> Sync for Owned<T> {}

impl<T: Handle> Owned<T> {
    /// Makes a call that stores a new handle.
    pub(crate) fn create(make: impl FnOnce(*mut *mut T, ErrorOut) -> sys::tg_status) -> Result<Self> {
        let mut handle = Self(null_mut());
        call(|error| make(&mut handle.0, error))?;
        Ok(handle)
    }

    pub(crate) fn get(&self) -> *const T {
        self.0
    }

    pub(crate) fn get_mut(&mut self) -> *mut T {
        self.0
    }

    /// Only for a call that the header lets many threads make at once.
    pub(crate) fn shared(&self) -> *mut T {
        self.0
    }
}

impl<T: Handle> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { T::FREE(self.0) }
    }
}

/// Makes a call that can fail.
pub(crate) fn call(make: impl FnOnce(ErrorOut) -> sys::tg_status) -> Result<()> {
    let mut error = Owned(null_mut());
    match make(&mut error.0) {
        sys::TG_OK => Ok(()),
        status => {
            let message = unsafe { CStr::from_ptr(sys::tg_error_message(error.get())) };
            Err(Error::new(status.into(), message.to_string_lossy()))
        }
    }
}

/// Makes a call that can fail, and that fills in one plain value.
pub(crate) fn output<T: Default>(make: impl FnOnce(*mut T, ErrorOut) -> sys::tg_status) -> Result<T> {
    let mut value = T::default();
    call(|error| make(&mut value, error))?;
    Ok(value)
}

/// Mirrors a C enum, with conversions to and from its number.
macro_rules! enumeration {
    ($name:ident = $raw:ident { $($variant:ident = $constant:ident,)* }) => {
        #[doc = concat!("The C API's `", stringify!($raw), "`.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", stringify!($constant), "`")] $variant,)*
            /// A value from a later version of the library.
            Unrecognized(sys::$raw),
        }

        impl From<sys::$raw> for $name {
            #[inline]
            fn from(number: sys::$raw) -> Self {
                match number {
                    $(sys::$constant => Self::$variant,)*
                    _ => Self::Unrecognized(number),
                }
            }
        }

        impl From<$name> for sys::$raw {
            #[inline]
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => sys::$constant,)*
                    $name::Unrecognized(number) => number,
                }
            }
        }
    };
}
pub(crate) use enumeration;
