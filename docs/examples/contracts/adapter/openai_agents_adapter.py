"""Puts SQLiteSession, from the openai-agents package, behind the adapter protocol.

truegreen contract step-store -- python openai_agents_adapter.py
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from agents import SQLiteSession  # type: ignore[import-not-found, unused-ignore]


class Adapter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stores = 0
        self.session: Any = None

    def open(self, session_id: str) -> Any:
        """Keeps one session open at a time, since each has connections of its own."""
        if self.session is None or self.session.session_id != session_id:
            self.close()
            self.session = SQLiteSession(session_id, self.folder / f"{self.stores}.db")
        return self.session

    def close(self) -> None:
        if self.session is not None:
            self.session.close()
        self.session = None

    async def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        match request["op"]:
            case "reset":
                self.close()
                self.stores += 1
            case "reopen":
                self.close()
            case "append":
                await self.open(request["step"]["session"]).add_items([request["step"]])
            case "last_n":
                return {"steps": await self.open(request["session"]).get_items(limit=request["n"])}
            case _:
                return {"unsupported": True}
        return {}


async def serve(adapter: Adapter) -> None:
    for line in sys.stdin:
        try:
            reply = await adapter.answer(json.loads(line))
        except Exception as error:
            reply = {"error": repr(error)}
        print(json.dumps(reply), flush=True)
    adapter.close()


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(serve(Adapter(Path(scratch))))
