use std::path::Path;

use crate::ffi::{call, output, Owned};
use crate::records::records;
use crate::text::{lend, lend_all, lend_path};
use crate::{sys, Format, Options, Records, Rendered, Result, Text};

/// A test whose failures are excused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuarantineEntry<'a> {
    /// The test's package, class or binary.
    pub package: Text<'a>,
    /// A test with all its subtests, or one subtest, as "TestTable/case".
    pub test: Text<'a>,
    /// Why it is here.
    pub note: Text<'a>,
    /// Who will fix it.
    pub owner: Text<'a>,
    /// Where that is tracked.
    pub ticket: Text<'a>,
    /// As KEY=VALUE; the entry applies only to runs that have all of these labels.
    pub variant: &'a [Text<'a>],
    /// In seconds; 0 means now, when adding.
    pub added_unix: i64,
    /// In seconds; 0 for none.
    pub expires_unix: i64,
    /// When adding, in place of `expires_unix`: "14d", "2030-01-31" or "never".
    pub expires: Text<'a>,
}

impl<'a> QuarantineEntry<'a> {
    /// One that never expires. The other fields can be assigned.
    pub fn new(package: impl Into<Text<'a>>, test: impl Into<Text<'a>>) -> Self {
        Self { package: package.into(), test: test.into(), ..Self::default() }
    }

    fn raw(self) -> sys::tg_quarantine_entry {
        sys::tg_quarantine_entry {
            package: self.package.raw(),
            test: self.test.raw(),
            note: self.note.raw(),
            owner: self.owner.raw(),
            ticket: self.ticket.raw(),
            variant: self.variant.as_ptr().cast(),
            variant_count: self.variant.len(),
            added_unix: self.added_unix,
            expires_unix: self.expires_unix,
            expires: self.expires.raw(),
        }
    }
}

/// The tests whose failures a team has agreed to excuse. A missing file is an empty list; one that does not
/// parse is an error.
///
/// A change ends what was borrowed from it:
///
/// ```compile_fail,E0502
/// # fn stale(mut quarantine: truegreen::Quarantine) {
/// let entry = quarantine.entries().next().unwrap();
/// quarantine.remove("p", "t").unwrap();
/// println!("{}", entry.test);
/// # }
/// ```
#[derive(Debug)]
pub struct Quarantine(pub(crate) Owned<sys::tg_quarantine>);

impl Quarantine {
    /// An empty one, with no file.
    pub fn new() -> Result<Self> {
        Owned::create(|out, error| unsafe { sys::tg_quarantine_new(out, error) }).map(Self)
    }

    /// Loads any file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Owned::create(|out, error| unsafe { sys::tg_quarantine_load(out, lend_path(&path), error) }).map(Self)
    }

    /// Loads the workspace's own file.
    pub fn open(options: &Options) -> Result<Self> {
        let options = options.raw()?;
        Owned::create(|out, error| unsafe { sys::tg_quarantine_open(out, options.get(), error) }).map(Self)
    }

    /// Opens it to change and [`save`](Self::save) it. Until it is dropped, every other `edit` there waits, in
    /// this process too.
    pub fn edit(options: &Options) -> Result<Self> {
        let options = options.raw()?;
        Owned::create(|out, error| unsafe { sys::tg_quarantine_edit(out, options.get(), error) }).map(Self)
    }

    /// The absolute path that it was loaded from, whether or not a file is there.
    pub fn path(&self) -> Option<&Path> {
        let path = unsafe { Text::from_raw(sys::tg_quarantine_path(self.0.get())) };
        (!path.is_empty()).then(|| path.as_path())
    }

    /// Writes it atomically to its own path.
    pub fn save(&self) -> Result<()> {
        self.save_as("")
    }

    /// Writes it atomically to another.
    pub fn save_as(&self, path: impl AsRef<Path>) -> Result<()> {
        call(|error| unsafe { sys::tg_quarantine_save(self.0.get(), lend_path(&path), error) })
    }

    /// Adds all of the entries or none, and says how many were new. One that is there already takes the fields
    /// that are not empty.
    pub fn add<'a>(&mut self, entries: impl IntoIterator<Item = QuarantineEntry<'a>>) -> Result<usize> {
        let raw: Vec<_> = entries.into_iter().map(QuarantineEntry::raw).collect();
        let stride = size_of::<sys::tg_quarantine_entry>();
        output(|out, error| unsafe {
            sys::tg_quarantine_add(self.0.get_mut(), raw.as_ptr(), raw.len(), stride, out, error)
        })
    }

    /// Removes the entries that name exactly this test, and says how many.
    pub fn remove(&mut self, package: impl AsRef<[u8]>, test: impl AsRef<[u8]>) -> Result<usize> {
        output(|out, error| unsafe {
            sys::tg_quarantine_remove(self.0.get_mut(), lend(&package), lend(&test), out, error)
        })
    }

    /// Whether an unexpired entry covers this test, or one that it is a subtest of, in a run with these KEY=VALUE
    /// labels.
    pub fn contains(&self, package: impl AsRef<[u8]>, test: impl AsRef<[u8]>, labels: &[&str]) -> bool {
        lend_all(labels, |labels, count| unsafe {
            sys::tg_quarantine_contains(self.0.get(), lend(&package), lend(&test), labels, count)
        })
    }

    /// The entries, expired ones too, by package and test.
    pub fn entries(&self) -> impl Records<Item = QuarantineEntry<'_>> {
        records(
            unsafe { sys::tg_quarantine_length(self.0.get()) },
            |first, out, count, stride| unsafe {
                sys::tg_quarantine_entries(self.0.get(), first, out, count, stride)
            },
            |raw, _| unsafe {
                QuarantineEntry {
                    package: Text::from_raw(raw.package),
                    test: Text::from_raw(raw.test),
                    note: Text::from_raw(raw.note),
                    owner: Text::from_raw(raw.owner),
                    ticket: Text::from_raw(raw.ticket),
                    variant: Text::from_array(raw.variant, raw.variant_count),
                    added_unix: raw.added_unix,
                    expires_unix: raw.expires_unix,
                    expires: Text::from_raw(raw.expires),
                }
            },
        )
    }

    /// Each package with its unexpired tests of every variant, which a mutation tester should exclude.
    pub fn blocked(&self) -> impl Iterator<Item = (Text<'_>, &[Text<'_>])> {
        // The library gives only an upper bound, which must not pass for the length.
        let mut bounded = records(
            unsafe { sys::tg_quarantine_length(self.0.get()) },
            |first, out, count, stride| unsafe {
                sys::tg_quarantine_blocked(self.0.get(), first, out, count, stride)
            },
            |raw, _| unsafe { (Text::from_raw(raw.package), Text::from_array(raw.tests, raw.test_count)) },
        );
        std::iter::from_fn(move || bounded.next())
    }

    /// As text or JSON.
    pub fn render(&self, format: Format) -> Result<Rendered> {
        Rendered::create(|out, error| unsafe {
            sys::tg_quarantine_render(self.0.get(), format.into(), out, error)
        })
    }
}
