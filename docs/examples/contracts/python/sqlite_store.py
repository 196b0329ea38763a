"""Steps and sessions in SQLite."""

import sqlite3
import threading
from dataclasses import astuple
from pathlib import Path
from typing import Any

from truegreen import SessionSummary, Step

# Steps are ordered by seq, because their indexes repeat and their times tie.
SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, data TEXT, status TEXT);
CREATE TABLE IF NOT EXISTS steps (
    seq INTEGER PRIMARY KEY, session TEXT, "index" INTEGER, type TEXT, content TEXT, tool_args TEXT,
    duration_ms INTEGER, prompt_tokens INTEGER, completion_tokens INTEGER
);
CREATE INDEX IF NOT EXISTS steps_by_session ON steps (session, seq);
"""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.Lock()
        self.database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self.database.executescript(SCHEMA)

    def close(self) -> None:
        self.database.close()

    def run(self, statement: str, *values: object) -> list[Any]:
        with self.lock:
            return self.database.execute(statement, values).fetchall()

    def append(self, step: Step) -> None:
        self.run("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *astuple(step)[:-1])

    def last_n(self, session: str, n: int) -> list[Step]:
        rows = self.run("SELECT * FROM steps WHERE session = ? ORDER BY seq DESC LIMIT ?", session, n)
        return [Step(*row[1:]) for row in reversed(rows)]

    def get(self, session: str) -> str | None:
        rows = self.run("SELECT data FROM sessions WHERE id = ?", session)
        return rows[0][0] if rows else None

    def exists(self, session: str) -> bool:
        return bool(self.run("SELECT 1 FROM sessions WHERE id = ?", session))

    def update_data(self, session: str, data: str | None) -> None:
        upsert = (
            "INSERT INTO sessions (id, data) VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data"
        )
        self.run(upsert, session, data)

    def finalize(self, session: str, summary: SessionSummary) -> None:
        self.run("UPDATE sessions SET status = ? WHERE id = ?", summary.status, session)
