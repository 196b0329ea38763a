use std::borrow::Cow;
use std::ffi::OsStr;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{cmp, fmt, slice, str};

use crate::ffi::{ErrorOut, Owned};
use crate::{sys, Result};

/// Borrowed bytes, which are usually UTF-8 but need not be: a path or a test's output can hold anything.
///
/// It compares with strings, and displays with U+FFFD in place of what is not UTF-8.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<'a>(sys::tg_str, PhantomData<&'a [u8]>);

// SAFETY: it is a `&[u8]` in the C API's layout.
unsafe impl Send for Text<'_> {}
unsafe impl Sync for Text<'_> {}

impl<'a> Text<'a> {
    /// The exact bytes.
    #[inline]
    pub fn as_bytes(self) -> &'a [u8] {
        unsafe { borrow_slice(self.0.data.cast(), self.0.size) }
    }

    /// The exact bytes, as a path.
    pub fn as_path(self) -> &'a Path {
        OsStr::from_bytes(self.as_bytes()).as_ref()
    }

    /// Fails if it is not UTF-8.
    pub fn to_str(self) -> Result<&'a str, str::Utf8Error> {
        str::from_utf8(self.as_bytes())
    }

    /// Copies only if it is not UTF-8.
    pub fn to_string_lossy(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.as_bytes())
    }

    /// Whether it has no bytes.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.size == 0
    }

    #[inline]
    pub(crate) fn raw(self) -> sys::tg_str {
        self.0
    }

    /// The bytes must stay unchanged for `'a`.
    #[inline]
    pub(crate) unsafe fn from_raw(raw: sys::tg_str) -> Self {
        Self(raw, PhantomData)
    }

    /// The array and its bytes must stay unchanged for `'a`.
    pub(crate) unsafe fn from_array(first: *const sys::tg_str, count: usize) -> &'a [Self] {
        unsafe { borrow_slice(first.cast(), count) }
    }
}

// The library may give NULL for an empty array, which a slice must never hold.
#[inline]
unsafe fn borrow_slice<'a, T>(first: *const T, count: usize) -> &'a [T] {
    match count {
        0 => &[],
        _ => unsafe { slice::from_raw_parts(first, count) },
    }
}

/// Lends an argument to a call.
#[inline]
pub(crate) fn lend(bytes: &(impl AsRef<[u8]> + ?Sized)) -> sys::tg_str {
    Text::from(bytes.as_ref()).0
}

pub(crate) fn lend_path(path: &impl AsRef<Path>) -> sys::tg_str {
    Text::from(path.as_ref()).0
}

/// Lends command words or paths to `call(first, count)`.
pub(crate) fn lend_all<T>(
    words: impl IntoIterator<Item = impl AsRef<OsStr>>,
    call: impl FnOnce(*const sys::tg_str, usize) -> T,
) -> T {
    let words: Vec<_> = words.into_iter().collect();
    let lent: Vec<_> = words.iter().map(|word| lend(word.as_ref().as_bytes())).collect();
    call(lent.as_ptr(), lent.len())
}

impl<'a> From<&'a [u8]> for Text<'a> {
    #[inline]
    fn from(bytes: &'a [u8]) -> Self {
        Self(sys::tg_str { data: bytes.as_ptr().cast(), size: bytes.len() }, PhantomData)
    }
}

impl<'a> From<&'a str> for Text<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        text.as_bytes().into()
    }
}

impl<'a> From<&'a String> for Text<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        text.as_bytes().into()
    }
}

impl<'a> From<&'a Path> for Text<'a> {
    fn from(path: &'a Path) -> Self {
        path.as_os_str().as_bytes().into()
    }
}

impl Default for Text<'_> {
    #[inline]
    fn default() -> Self {
        "".into()
    }
}

impl AsRef<[u8]> for Text<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for Text<'_> {
    fn eq(&self, other: &T) -> bool {
        self.as_bytes() == other.as_ref()
    }
}

impl Eq for Text<'_> {}

impl PartialOrd for Text<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text<'_> {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.to_string_lossy())
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_path().fmt(out)
    }
}

/// Text that the library rendered.
#[must_use]
pub struct Rendered(Owned<sys::tg_text>);

impl Rendered {
    pub(crate) fn create(
        make: impl FnOnce(*mut *mut sys::tg_text, ErrorOut) -> sys::tg_status,
    ) -> Result<Self> {
        Owned::create(make).map(Self)
    }

    /// Borrows it.
    pub fn text(&self) -> Text<'_> {
        unsafe { Text::from_raw(sys::tg_text_view(self.0.get())) }
    }
}

impl AsRef<[u8]> for Rendered {
    fn as_ref(&self) -> &[u8] {
        self.text().as_bytes()
    }
}

impl fmt::Display for Rendered {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.text().fmt(out)
    }
}

impl fmt::Debug for Rendered {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.text().fmt(out)
    }
}
