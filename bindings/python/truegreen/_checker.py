"""The one loop that drives the library's checkers. See truegreen/checker.h."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from types import FrameType
from typing import Any

from ._ffi import Array, CData, call, decode, obtain, text
from ._findings import Findings
from ._raw import ffi, lib

Value = str | bytes | int | None
Rows = Iterable[Mapping[str, Value]]


@dataclass(frozen=True, slots=True)
class Call:
    """Something that a check asks of the code under test. Most calls have one row of fields."""

    lane: int
    name: str
    rows: list[dict[str, str | int | None]]


class UnsupportedCallError(Exception):
    """The answer to a call that the harness lacks."""


Perform = Callable[[Call], Rows | None]
# What `perform` returns when the library has replied to the call itself.
ANSWERED: Rows = iter(())


def drive(checker: CData, perform: Perform) -> Findings:
    """Runs a checker to its end. An `Exception` from `perform` is its reply; anything else ends the check."""
    _drive_lane(checker, 0, perform, threading.Event())
    return Findings(obtain("tg_findings", lib.tg_checker_finish, checker))


def _drive_lane(checker: CData, lane: int, perform: Perform, stop: threading.Event) -> None:
    place = ffi.new("tg_action **")
    while not stop.is_set():
        call(lib.tg_checker_next, checker, lane, place)
        action = place[0]
        if action.kind == lib.TG_ACTION_CALL:
            _answer(checker, Call(lane, decode(action.name), _rows_of(action)), perform)
        elif action.kind == lib.TG_ACTION_WAIT:
            time.sleep(action.milliseconds / 1000)
        elif action.kind == lib.TG_ACTION_PARALLEL:
            _drive_lanes(checker, action.lanes, perform)
        else:
            return


def _give_way(frame: FrameType, event: str, _: object) -> Any:
    """Switches threads at each line of a store's own file. The GIL alone would almost never interrupt one."""
    caller = frame.f_back
    if event == "call" and caller is not None:
        is_entry = caller.f_globals.get("__package__") == __package__
        is_helper = caller.f_trace is not None and caller.f_globals is frame.f_globals
        if frame.f_globals.get("__package__") == __package__ or not (is_entry or is_helper):
            return None
    time.sleep(0)
    return _give_way


def _drive_lanes(checker: CData, count: int, perform: Perform) -> None:
    start, stop = threading.Event(), threading.Event()

    def run(lane: int) -> None:
        start.wait()  # The lanes start together, so that their first calls can race.
        sys.settrace(_give_way)
        _drive_lane(checker, lane, perform, stop)

    with ThreadPoolExecutor(max(count, 1)) as threads:
        try:
            lanes = [threads.submit(run, lane + 1) for lane in range(count)]
            start.set()
            for lane in lanes:
                lane.result()
        finally:
            stop.set()
            start.set()


def _rows_of(action: CData) -> list[dict[str, str | int | None]]:
    rows: list[dict[str, str | int | None]] = [{}]
    first = ffi.cast("char *", action.fields)
    for index in range(action.field_count):
        field = ffi.cast("tg_field *", first + index * action.field_stride)
        rows += [{} for _ in range(len(rows), field.row + 1)]
        number = field.integer if field.type == lib.TG_FIELD_INT else None
        rows[field.row][decode(field.name)] = (
            decode(field.text) if field.type == lib.TG_FIELD_TEXT else number
        )
    return rows


def _field(name: str, row: int, value: Value) -> dict[str, object]:
    field: dict[str, object] = {"name": text(name), "row": row}
    if isinstance(value, int):
        return field | {"integer": value, "type": lib.TG_FIELD_INT}
    if isinstance(value, str | bytes):
        return field | {"text": text(value), "type": lib.TG_FIELD_TEXT}
    if value is not None:
        raise TypeError(f"{name} must be text, an integer or None, not {type(value).__name__}")
    return field


def _answer(checker: CData, asked: Call, perform: Perform) -> None:
    status, message, fields = lib.TG_REPLY_OK, "", Array("tg_field", ())
    try:
        if (answer := perform(asked)) is ANSWERED:
            return
        rows = enumerate(answer or ())
        fields = Array("tg_field", (_field(name, row, each[name]) for row, each in rows for name in each))
    except UnsupportedCallError as error:
        status, message = lib.TG_REPLY_UNSUPPORTED, str(error)
    except Exception as error:
        status, message = lib.TG_REPLY_ERROR, f"{type(error).__name__}: {error}"
    reason = text(message.encode(errors="backslashreplace"))
    call(lib.tg_checker_reply, checker, asked.lane, status, reason, fields.data, fields.count, fields.stride)
