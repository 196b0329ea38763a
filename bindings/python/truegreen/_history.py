"""Linearizability of a history that the caller recorded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ._enums import HistoryKind
from ._ffi import Array, create
from ._findings import Findings
from ._raw import ffi, lib

_NEVER_ENDED = 2**63 - 1


@dataclass(frozen=True, slots=True)
class HistoryCall:
    """A write of a value that no other has, or a read. A write that failed has no end."""

    started: int
    ended: int | None
    written: int | None = None
    read: Sequence[int] = ()
    limit: int = 0


def check_linearizable(kind: HistoryKind, history: Iterable[HistoryCall]) -> Findings:
    """Checks a history of one object. That of a log must end with a read of the whole log."""
    calls = Array(
        "tg_history_call",
        (
            {
                "started": call.started,
                "ended": _NEVER_ENDED if call.ended is None else call.ended,
                "is_write": call.written is not None,
                "written": call.written or 0,
                "read": ffi.new("int64_t[]", list(call.read)),
                "read_count": len(call.read),
                "limit": call.limit,
            }
            for call in history
        ),
    )
    return Findings(create("tg_findings", lib.tg_history_check, kind, calls.data, calls.count, calls.stride))
