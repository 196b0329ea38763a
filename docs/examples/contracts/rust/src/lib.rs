//! Steps and sessions in SQLite. `cargo test` holds them to the contracts.

use std::sync::{Mutex, MutexGuard};

use rusqlite::{params, Connection, OptionalExtension};
use tempfile::TempDir;
use truegreen::{SessionStore, SessionSummary, Step, StepStore, StoreResult};

// Steps are ordered by seq, because their indexes repeat and their times tie.
const SCHEMA: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, data TEXT, status TEXT);
    CREATE TABLE IF NOT EXISTS steps (
        seq INTEGER PRIMARY KEY, session TEXT, position INTEGER, kind TEXT, content TEXT, tool_args TEXT,
        duration_ms INTEGER, prompt_tokens INTEGER, completion_tokens INTEGER, created_at TEXT
    );
    CREATE INDEX IF NOT EXISTS steps_by_session ON steps (session, seq);";

pub struct Store {
    connection: Mutex<Connection>,
    folder: TempDir,
}

fn connect(folder: &TempDir) -> StoreResult<Mutex<Connection>> {
    let connection = Connection::open(folder.path().join("store.db"))?;
    connection.execute_batch(SCHEMA)?;
    Ok(connection.into())
}

impl Store {
    pub fn temporary() -> StoreResult<Self> {
        let folder = TempDir::new()?;
        Ok(Self { connection: connect(&folder)?, folder })
    }

    fn reconnect(&mut self) -> StoreResult<()> {
        self.connection = connect(&self.folder)?;
        Ok(())
    }

    fn database(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().expect("no call panics")
    }
}

impl StepStore for Store {
    fn append(&self, step: Step) -> StoreResult<()> {
        let Step { session, index, kind, content, tool_args, duration_ms, created_at, .. } = &step;
        let (prompt, completion) = (step.prompt_tokens, step.completion_tokens);
        self.database().execute(
            "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![session, index, kind, content, tool_args, duration_ms, prompt, completion, created_at],
        )?;
        Ok(())
    }

    fn last_n(&self, session: &str, n: usize) -> StoreResult<Vec<Step>> {
        let database = self.database();
        let mut query = database.prepare(
            "SELECT * FROM (SELECT * FROM steps WHERE session = ? ORDER BY seq DESC LIMIT ?) ORDER BY seq",
        )?;
        let steps = query.query_map(params![session, n], |row| {
            Ok(Step {
                session: row.get("session")?,
                index: row.get("position")?,
                kind: row.get("kind")?,
                content: row.get("content")?,
                tool_args: row.get("tool_args")?,
                duration_ms: row.get("duration_ms")?,
                prompt_tokens: row.get("prompt_tokens")?,
                completion_tokens: row.get("completion_tokens")?,
                created_at: row.get("created_at")?,
            })
        })?;
        Ok(steps.collect::<Result<_, _>>()?)
    }

    fn reopen(&mut self) -> Option<StoreResult<()>> {
        Some(self.reconnect())
    }
}

impl SessionStore for Store {
    fn get(&self, session: &str) -> StoreResult<Option<String>> {
        let data =
            self.database().query_row("SELECT data FROM sessions WHERE id = ?", [session], |row| row.get(0));
        Ok(data.optional()?.flatten())
    }

    fn exists(&self, session: &str) -> StoreResult<bool> {
        Ok(self.database().prepare("SELECT 1 FROM sessions WHERE id = ?")?.exists([session])?)
    }

    fn update_data(&self, session: &str, data: Option<&str>) -> StoreResult<()> {
        let upsert =
            "INSERT INTO sessions (id, data) VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data";
        self.database().execute(upsert, (session, data))?;
        Ok(())
    }

    fn finalize(&self, session: &str, summary: &SessionSummary) -> StoreResult<()> {
        self.database().execute("UPDATE sessions SET status = ? WHERE id = ?", (&summary.status, session))?;
        Ok(())
    }

    fn reopen(&mut self) -> Option<StoreResult<()>> {
        Some(self.reconnect())
    }
}

#[cfg(test)]
mod tests {
    use super::Store;
    use truegreen::{Findings, Options, Result};

    #[test]
    fn step_store() -> Result<Findings> {
        truegreen::step_store_contract(Store::temporary, &Options::new())
    }

    #[test]
    fn session_store() -> Result<Findings> {
        truegreen::session_store_contract(Store::temporary, &Options::new())
    }
}
