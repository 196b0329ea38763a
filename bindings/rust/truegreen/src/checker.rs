//! The one loop that drives the library's checkers. See truegreen/checker.h.

use std::collections::HashMap;
use std::ptr::null;
use std::thread;
use std::time::Duration;

use crate::ffi::{call, ErrorOut, Owned};
use crate::text::lend;
use crate::{sys, Findings, Result, Text};

/// Something that a check asks of the code under test.
pub(crate) struct Call<'a>(&'a sys::tg_action);

impl<'a> Call<'a> {
    pub(crate) fn name(&self) -> &'a str {
        unsafe { Text::from_raw(self.0.name) }.to_str().unwrap_or_default()
    }

    fn fields(&self) -> impl Iterator<Item = &'a sys::tg_field> {
        let action = self.0;
        (0..action.field_count).map(|index| unsafe { &*action.fields.byte_add(index * action.field_stride) })
    }

    /// The text fields of each row.
    pub(crate) fn rows(&self) -> Vec<HashMap<String, String>> {
        let owned = |text| unsafe { Text::from_raw(text) }.to_string_lossy().into_owned();
        let mut rows: Vec<HashMap<_, _>> = Vec::new();
        for field in self.fields() {
            rows.resize_with(rows.len().max(field.row + 1), HashMap::new);
            rows[field.row].insert(owned(field.name), owned(field.text));
        }
        rows
    }

    fn field(&self, name: &str) -> Option<&'a sys::tg_field> {
        self.fields().find(|field| unsafe { Text::from_raw(field.name) }.as_bytes() == name.as_bytes())
    }

    /// `None` for null.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        let field = self.field(name).filter(|field| field.type_ == sys::TG_FIELD_TEXT)?;
        Some(unsafe { Text::from_raw(field.text) }.to_string_lossy().into_owned())
    }

    pub(crate) fn integer(&self, name: &str) -> i64 {
        self.field(name).map_or(0, |field| field.integer)
    }
}

pub(crate) enum Value {
    Null,
    Integer(i64),
    Text(String),
}

pub(crate) type Row = Vec<(&'static str, Value)>;

pub(crate) enum Reply {
    Done(Vec<Row>),
    Failed(String),
    Unsupported,
    /// The library has replied to the call itself.
    Answered,
}

pub(crate) struct Checker(Owned<sys::tg_checker>);

impl Checker {
    pub(crate) fn create(
        make: impl FnOnce(*mut *mut sys::tg_checker, ErrorOut) -> sys::tg_status,
    ) -> Result<Self> {
        Owned::create(make).map(Self)
    }

    /// Runs a check that has no lanes but the main one.
    pub(crate) fn drive(&self, mut perform: impl FnMut(&Call) -> Reply) -> Result<Findings> {
        self.drive_lane(0, &mut perform)?;
        self.finish()
    }

    /// For the library to answer a call of the main lane.
    pub(crate) fn raw(&self) -> *mut sys::tg_checker {
        self.0.shared()
    }

    /// Runs any check. A panic in a lane is raised on the calling thread.
    pub(crate) fn drive_with_lanes(self, perform: impl Fn(&Call) -> Reply + Sync) -> Result<Findings> {
        while let Some(count) = self.drive_lane(0, &mut &perform)? {
            let (checker, perform) = (&self, &perform);
            // The lanes start together, so that their first calls can race.
            let start = &std::sync::Barrier::new(count);
            thread::scope(|scope| {
                let lanes: Vec<_> = (1..=count)
                    .map(|lane| {
                        scope.spawn(move || {
                            start.wait();
                            checker.drive_lane(lane, &mut &perform)
                        })
                    })
                    .collect();
                lanes.into_iter().try_for_each(|lane| match lane.join() {
                    Ok(result) => result.map(drop),
                    Err(panic) => std::panic::resume_unwind(panic),
                })
            })?;
        }
        self.finish()
    }

    fn finish(&self) -> Result<Findings> {
        Findings::create(|out, error| unsafe { sys::tg_checker_finish(self.0.get(), out, error) })
    }

    /// Goes on until the lane is done, or gives the number of lanes that it opens.
    fn drive_lane(&self, lane: usize, perform: &mut impl FnMut(&Call) -> Reply) -> Result<Option<usize>> {
        loop {
            let mut action = null();
            call(|error| unsafe { sys::tg_checker_next(self.0.shared(), lane, &mut action, error) })?;
            let action = unsafe { &*action };
            match action.kind {
                sys::TG_ACTION_CALL => self.reply(lane, &perform(&Call(action)))?,
                sys::TG_ACTION_WAIT => {
                    thread::sleep(Duration::from_millis(action.milliseconds.unsigned_abs()))
                }
                sys::TG_ACTION_PARALLEL => return Ok(Some(action.lanes)),
                _ => return Ok(None),
            }
        }
    }

    fn reply(&self, lane: usize, reply: &Reply) -> Result<()> {
        let (status, message, rows) = match reply {
            Reply::Done(rows) => (sys::TG_REPLY_OK, "", &rows[..]),
            Reply::Failed(message) => (sys::TG_REPLY_ERROR, &message[..], &[][..]),
            Reply::Answered => return Ok(()),
            Reply::Unsupported => (sys::TG_REPLY_UNSUPPORTED, "", &[][..]),
        };
        let mut fields = Vec::new();
        for (row, values) in rows.iter().enumerate() {
            fields.extend(values.iter().map(|(name, value)| {
                let null = sys::tg_field { name: lend(name), row, ..Default::default() };
                match value {
                    Value::Null => null,
                    Value::Integer(integer) => {
                        sys::tg_field { integer: *integer, type_: sys::TG_FIELD_INT, ..null }
                    }
                    Value::Text(text) => {
                        sys::tg_field { text: lend(text), type_: sys::TG_FIELD_TEXT, ..null }
                    }
                }
            }));
        }
        let (checker, stride) = (self.0.shared(), size_of::<sys::tg_field>());
        call(|error| unsafe {
            sys::tg_checker_reply(
                checker,
                lane,
                status,
                lend(message),
                fields.as_ptr(),
                fields.len(),
                stride,
                error,
            )
        })
    }
}
