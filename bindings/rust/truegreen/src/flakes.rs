use crate::ffi::Owned;
use crate::records::records;
use crate::{sys, Format, Observation, Quarantine, Records, Rendered, Result, Text};

/// Flakes by package and test, from [`Journal::detect`](crate::Journal::detect) or [`Flakes::detect`].
#[derive(Debug)]
#[must_use]
pub struct Flakes(pub(crate) Owned<sys::tg_flakes>);

/// A test that both passed and failed at one fingerprint.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Flake<'a> {
    /// The test's package, class or binary.
    pub package: Text<'a>,
    /// Its name there.
    pub test: Text<'a>,
    /// Over all its evidence.
    pub passes: i64,
    /// Over all its evidence.
    pub fails: i64,
    /// All of its evidence is only suspected.
    pub suspected: bool,
    flakes: &'a Flakes,
    index: usize,
    evidence_count: usize,
}

/// What was seen of a flake at one fingerprint.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Evidence<'a> {
    /// Where it both passed and failed.
    pub fingerprint: Text<'a>,
    /// Of the latest failure that had any; it can hold secrets.
    pub detail: Text<'a>,
    /// What made the observations, sorted.
    pub sources: &'a [Text<'a>],
    /// How often it passed.
    pub passes: i64,
    /// How often it failed or timed out.
    pub fails: i64,
    /// When it was first seen, in seconds.
    pub first_unix: i64,
    /// When it was last seen, in seconds.
    pub last_unix: i64,
    /// Every observation names a tree, and no tree saw both a pass and a failure.
    pub suspected: bool,
}

impl Flakes {
    /// Detects among observations in memory.
    pub fn detect<'a>(observations: impl IntoIterator<Item = Observation<'a>>) -> Result<Self> {
        let raw: Vec<_> = observations.into_iter().map(Observation::raw).collect();
        let stride = size_of::<sys::tg_observation>();
        Owned::create(|out, error| unsafe {
            sys::tg_flakes_detect(out, raw.as_ptr(), raw.len(), stride, error)
        })
        .map(Self)
    }

    /// Each of them.
    pub fn iter(&self) -> impl Records<Item = Flake<'_>> {
        records(
            unsafe { sys::tg_flakes_count(self.0.get()) },
            |first, out, count, stride| unsafe {
                sys::tg_flakes_get(self.0.get(), first, out, count, stride)
            },
            |raw, index| unsafe {
                Flake {
                    package: Text::from_raw(raw.package),
                    test: Text::from_raw(raw.test),
                    passes: raw.passes,
                    fails: raw.fails,
                    suspected: raw.suspected,
                    flakes: self,
                    index,
                    evidence_count: raw.evidence_count,
                }
            },
        )
    }

    /// How many lines of the journal were skipped.
    pub fn malformed_lines(&self) -> u64 {
        unsafe { sys::tg_flakes_malformed_lines(self.0.get()) }
    }

    /// As text, or as JSON, which includes each detail. Flakes that the quarantine covers are marked.
    pub fn render(&self, format: Format, quarantine: Option<&Quarantine>) -> Result<Rendered> {
        let quarantine = quarantine.map_or(std::ptr::null(), |quarantine| quarantine.0.get());
        Rendered::create(|out, error| unsafe {
            sys::tg_flakes_render(self.0.get(), quarantine, format.into(), out, error)
        })
    }
}

impl<'a> Flake<'a> {
    /// By fingerprint.
    pub fn evidence(&self) -> impl Records<Item = Evidence<'a>> {
        let (flakes, flake) = (self.flakes, self.index);
        records(
            self.evidence_count,
            move |first, out, count, stride| unsafe {
                sys::tg_flakes_evidence(flakes.0.get(), flake, first, out, count, stride)
            },
            |raw, _| unsafe {
                Evidence {
                    fingerprint: Text::from_raw(raw.fingerprint),
                    detail: Text::from_raw(raw.detail),
                    sources: Text::from_array(raw.sources, raw.source_count),
                    passes: raw.passes,
                    fails: raw.fails,
                    first_unix: raw.first_unix,
                    last_unix: raw.last_unix,
                    suspected: raw.suspected,
                }
            },
        )
    }
}
