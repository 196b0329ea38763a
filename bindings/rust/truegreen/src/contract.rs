//! Store contracts. docs/contracts.md lists the promises.

use std::ffi::OsStr;
use std::sync::RwLock;

use crate::cancel::token;
use crate::checker::{Call, Checker, Reply, Row, Value};
use crate::records::records;
use crate::text::{lend, lend_all};
use crate::{sys, Cancel, Findings, Options, Records, Result, Text};

/// What a store's calls give. An error is the store's refusal.
pub type StoreResult<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// One entry in a session's history.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// The session's id.
    pub session: String,
    /// It may repeat.
    pub index: i64,
    /// "user", "execute_js", "execute_js_result", "response", "error" or "summary".
    pub kind: String,
    /// Any text.
    pub content: String,
    /// Raw JSON.
    pub tool_args: Option<String>,
    /// How long the step took.
    pub duration_ms: i64,
    /// Tokens read.
    pub prompt_tokens: i64,
    /// Tokens written.
    pub completion_tokens: i64,
    /// RFC 3339. A store may set it itself.
    pub created_at: String,
}

/// How a session ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionSummary {
    /// Such as "ok" or "error".
    pub status: String,
    /// Tokens read.
    pub prompt_tokens: i64,
    /// Tokens written.
    pub completion_tokens: i64,
    /// How many steps there were.
    pub step_count: i64,
    /// How long the session took.
    pub duration_ms: i64,
    /// The size of what was carried between steps.
    pub bytes_carried: i64,
}

/// A log of steps for each session.
pub trait StepStore: Send + Sync + Sized {
    /// Adds a step to the end of its session.
    fn append(&self, step: Step) -> StoreResult<()>;
    /// The newest `n` steps, oldest first.
    fn last_n(&self, session: &str, n: usize) -> StoreResult<Vec<Step>>;
    /// Called once for each session, before its first append.
    fn ensure_session(&self, _session: &str) -> StoreResult<()> {
        Ok(())
    }
    /// Closes the store and opens it again on the same data. With `None`, that is not checked.
    fn reopen(&mut self) -> Option<StoreResult<()>> {
        None
    }
}

/// The latest data of each session, as raw JSON.
pub trait SessionStore: Send + Sync + Sized {
    /// `None` for an unknown session, which it does not create.
    fn get(&self, session: &str) -> StoreResult<Option<String>>;
    /// Whether `update_data` has created the session.
    fn exists(&self, session: &str) -> StoreResult<bool>;
    /// Replaces the data whole.
    fn update_data(&self, session: &str, data: Option<&str>) -> StoreResult<()>;
    /// Records how the session ended, and keeps its data.
    fn finalize(&self, session: &str, summary: &SessionSummary) -> StoreResult<()>;
    /// Closes the store and opens it again on the same data. With `None`, that is not checked.
    fn reopen(&mut self) -> Option<StoreResult<()>> {
        None
    }
}

/// Holds a step store to its contract. `new_store` gives a fresh, empty one, and is called many times.
pub fn step_store_contract<S: StepStore>(
    new_store: impl Fn() -> StoreResult<S> + Sync,
    options: &Options,
) -> Result<Findings> {
    check("step-store", options, new_store, S::reopen, |store, call, session| match call.name() {
        "ensure_session" => store.ensure_session(&session).map(no_rows),
        "append" => store.append(step_of(call, session)).map(no_rows),
        _ => Ok(store.last_n(&session, call.integer("n").try_into()?)?.into_iter().map(row_of).collect()),
    })
}

/// Holds a session store to its contract. `new_store` gives a fresh, empty one, and is called many times.
pub fn session_store_contract<S: SessionStore>(
    new_store: impl Fn() -> StoreResult<S> + Sync,
    options: &Options,
) -> Result<Findings> {
    check("session-store", options, new_store, S::reopen, |store, call, session| match call.name() {
        "get" => Ok(vec![vec![("data", store.get(&session)?.map_or(Value::Null, Value::Text))]]),
        "exists" => Ok(vec![vec![("exists", Value::Integer(store.exists(&session)?.into()))]]),
        "update_data" => store.update_data(&session, call.text("data").as_deref()).map(no_rows),
        _ => store.finalize(&session, &summary_of(call)).map(no_rows),
    })
}

/// The name and the promise of each case of "step-store" or "session-store", for the option `case`.
pub fn contract_cases(contract: &str) -> impl Records<Item = (Text<'static>, Text<'static>)> + '_ {
    records(
        unsafe { sys::tg_contract_case_count(lend(contract)) },
        move |first, out, count, stride| unsafe {
            sys::tg_contract_cases(lend(contract), first, out, count, stride)
        },
        |raw, _| unsafe { (Text::from_raw(raw.name), Text::from_raw(raw.promise)) },
    )
}

fn check<S: Send + Sync>(
    contract: &str,
    options: &Options,
    new_store: impl Fn() -> StoreResult<S> + Sync,
    reopen: fn(&mut S) -> Option<StoreResult<()>>,
    perform: impl Fn(&S, &Call, String) -> StoreResult<Vec<Row>> + Sync,
) -> Result<Findings> {
    const USABLE: &str = "a reset comes first, and a panic ends the check";
    let options = options.raw()?;
    let checker = Checker::create(|out, error| unsafe {
        sys::tg_contract_checker(out, lend(contract), options.get(), error)
    })?;
    let current = RwLock::new(None);
    checker.drive_with_lanes(|call| {
        let result = match call.name() {
            "reset" => {
                let mut store = current.write().expect(USABLE);
                *store = None;
                new_store().map(|fresh| *store = Some(fresh)).map(no_rows)
            }
            "reopen" => match reopen(current.write().expect(USABLE).as_mut().expect(USABLE)) {
                Some(result) => result.map(no_rows),
                None => return Reply::Unsupported,
            },
            _ => {
                let session = call.text("session").unwrap_or_default();
                perform(current.read().expect(USABLE).as_ref().expect(USABLE), call, session)
            }
        };
        result.map_or_else(|error| Reply::Failed(error.to_string()), Reply::Done)
    })
}

fn no_rows((): ()) -> Vec<Row> {
    Vec::new()
}

fn step_of(call: &Call, session: String) -> Step {
    Step {
        session,
        index: call.integer("index"),
        kind: call.text("type").unwrap_or_default(),
        content: call.text("content").unwrap_or_default(),
        tool_args: call.text("tool_args"),
        duration_ms: call.integer("duration_ms"),
        prompt_tokens: call.integer("prompt_tokens"),
        completion_tokens: call.integer("completion_tokens"),
        created_at: call.text("created_at").unwrap_or_default(),
    }
}

fn row_of(step: Step) -> Row {
    vec![
        ("session", Value::Text(step.session)),
        ("index", Value::Integer(step.index)),
        ("type", Value::Text(step.kind)),
        ("content", Value::Text(step.content)),
        ("tool_args", step.tool_args.map_or(Value::Null, Value::Text)),
        ("duration_ms", Value::Integer(step.duration_ms)),
        ("prompt_tokens", Value::Integer(step.prompt_tokens)),
        ("completion_tokens", Value::Integer(step.completion_tokens)),
    ]
}

fn summary_of(call: &Call) -> SessionSummary {
    SessionSummary {
        status: call.text("status").unwrap_or_default(),
        prompt_tokens: call.integer("prompt_tokens"),
        completion_tokens: call.integer("completion_tokens"),
        step_count: call.integer("step_count"),
        duration_ms: call.integer("duration_ms"),
        bytes_carried: call.integer("bytes_carried"),
    }
}

/// Holds the store behind an adapter process to "step-store" or "session-store".
pub fn check_store_adapter(
    contract: &str,
    command: impl IntoIterator<Item = impl AsRef<OsStr>>,
    options: &Options,
    cancel: Option<&Cancel>,
) -> Result<Findings> {
    let options = options.raw()?;
    lend_all(command, |words, count| {
        Findings::create(|out, error| unsafe {
            sys::tg_contract_check_adapter(
                out,
                lend(contract),
                words,
                count,
                options.get(),
                token(cancel),
                error,
            )
        })
    })
}
