use crate::{sys, Findings, HistoryKind, Result};

/// A write of a value that no other has, or a read.
#[derive(Clone, Copy, Debug, Default)]
pub struct HistoryCall<'a> {
    /// On any one clock.
    pub started: i64,
    /// `None` for a write that failed, and so may or may not have taken effect.
    pub ended: Option<i64>,
    /// `None` for a read.
    pub written: Option<i64>,
    /// What a read gave, oldest first.
    pub read: &'a [i64],
    /// How many values a read of a log asked for; 0 for all.
    pub limit: usize,
}

/// Checks a history of one object. That of a log must end with a read of the whole log.
pub fn check_linearizable(kind: HistoryKind, history: &[HistoryCall]) -> Result<Findings> {
    let calls: Vec<_> = history
        .iter()
        .map(|call| sys::tg_history_call {
            started: call.started,
            ended: call.ended.unwrap_or(i64::MAX),
            written: call.written.unwrap_or_default(),
            read: call.read.as_ptr(),
            read_count: call.read.len(),
            limit: call.limit,
            is_write: call.written.is_some(),
        })
        .collect();
    Findings::create(|out, error| unsafe {
        sys::tg_history_check(
            out,
            kind.into(),
            calls.as_ptr(),
            calls.len(),
            size_of::<sys::tg_history_call>(),
            error,
        )
    })
}
