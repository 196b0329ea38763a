"""System snapshots, and the guard that names the test that changed the machine."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Self, Unpack

from ._cancel import Cancel, interruptible
from ._enums import SpanKind
from ._ffi import Array, CData, Handle, call, create, decode, obtain, text, texts
from ._findings import Findings
from ._option_names import Options, StrPath
from ._options import native
from ._raw import ffi, lib

Collector = Callable[[], Mapping[str, str]]
"""Gives a domain's items, by name. If it raises, the findings are unjudged."""


def _supply(function: Callable[..., int], handle: CData, domain: str, collect: Collector) -> None:
    try:
        records, failure = [(text(name), text(value)) for name, value in collect().items()], ""
    except Exception as error:
        records, failure = [], f"{type(error).__name__}: {error}"
    items = Array("tg_state_item", records)
    call(function, handle, text(domain), items.data, items.count, items.stride, text(failure))


class Snapshot(Handle):
    """The state of the machine at one moment."""

    @classmethod
    def take(
        cls, earlier: "Snapshot | None" = None, *, cancel: Cancel | None = None, **options: Unpack[Options]
    ) -> Self:
        """With `earlier`, in that snapshot's scope."""
        given = native(options)
        with nullcontext(ffi.NULL) if earlier is None else earlier._exclusive() as like:
            return cls(
                interruptible(
                    lambda token: create("tg_snapshot", lib.tg_snapshot_take, like, given, token), cancel
                )
            )

    @classmethod
    def load(cls, name_or_file: StrPath, **options: Unpack[Options]) -> Self:
        """The newest snapshot of this name, or this file."""
        return cls(create("tg_snapshot", lib.tg_snapshot_load, text(name_or_file), native(options)))

    @staticmethod
    def stored(**options: Unpack[Options]) -> list[tuple[str, str]]:
        """The name and file of each stored snapshot, oldest first."""
        with Findings(create("tg_findings", lib.tg_snapshot_list, native(options))) as notes:
            return [(note.subject, note.message) for note in notes.items]

    @staticmethod
    def delete(name: str, **options: Unpack[Options]) -> None:
        """Deletes every stored snapshot of this name."""
        call(lib.tg_snapshot_delete, text(name), native(options))

    def add_domain(self, name: str, collect: Collector) -> None:
        """Adds a domain of your own, collected now."""
        with self._exclusive() as snapshot:
            _supply(lib.tg_snapshot_supply, snapshot, name, collect)

    def save(self, name: str, **options: Unpack[Options]) -> Findings:
        """The findings' field "file" says where it went. They are unjudged if a domain is missing."""
        with self._exclusive() as snapshot:
            return Findings(
                create("tg_findings", lib.tg_snapshot_save, snapshot, text(name), native(options))
            )

    def diff(self, later: "Snapshot", **options: Unpack[Options]) -> Findings:
        """Red for any change."""
        first, second = sorted((self, later), key=id)
        with first._exclusive(), second._exclusive():
            return Findings(
                create("tg_findings", lib.tg_snapshot_diff, self._pointer, later._pointer, native(options))
            )

    def check(self, *, cancel: Cancel | None = None, **options: Unpack[Options]) -> Findings:
        """Compares the machine with this snapshot. With domains of your own, use `take` and `diff`."""
        with self.take(self, cancel=cancel, **options) as later:
            return self.diff(later, **options)


def run_guarded(
    command: Sequence[StrPath], *, cancel: Cancel | None = None, **options: Unpack[Options]
) -> Findings:
    """Runs a command. Red if it fails, or leaves the machine changed."""
    words, given = texts(command), native(options)
    return Findings(
        interruptible(
            lambda token: create("tg_findings", lib.tg_guard_run, words.data, words.count, given, token),
            cancel,
        )
    )


class Guard(Handle):
    """Watches a run in this process, whose tests and fixtures are numbered spans.

    Until it is closed, a variable in `os.environ` marks the processes that they start.
    """

    def __init__(self, *, cancel: Cancel | None = None, **options: Unpack[Options]) -> None:
        given = native(options)
        super().__init__(
            interruptible(lambda token: create("tg_guard", lib.tg_guard_open, given, token), cancel)
        )
        self._domains: dict[str, Collector] = {}
        self._marker = decode(lib.tg_guard_marker(self._pointer))
        os.environ[self._marker] = "1"

    def add_domain(self, name: str, collect: Collector) -> None:
        """Adds a domain of your own, collected now and at every check."""
        with self._exclusive() as guard:
            _supply(lib.tg_guard_supply, guard, name, collect)
            self._domains[name] = collect

    def begin(
        self,
        name: str,
        *,
        kind: SpanKind = SpanKind.TEST,
        parent: int = 0,
        modifies: Sequence[StrPath] = (),
        reason: str = "",
    ) -> int:
        """Begins a span. `parent` waits while it runs, and `modifies` is what it will change and undo."""
        span, patterns = ffi.new("uint64_t *"), texts(modifies)
        with self._lock:
            call(
                lib.tg_guard_begin,
                self._supplied(),
                kind,
                text(name),
                parent,
                patterns.data,
                patterns.count,
                text(reason),
                span,
            )
        return int(span[0])

    def hold(self, span: int) -> None:
        """A fixture that is set up keeps its changes, and is not suspected of others until it resumes."""
        with self._lock:
            call(lib.tg_guard_hold, self._supplied(), span)

    def resume(self, span: int, parent: int = 0) -> None:
        with self._lock:
            call(lib.tg_guard_resume, self._supplied(), span, parent)

    def end(self, span: int) -> Findings:
        """Red for each change that the span has not undone."""
        with self._lock:
            return Findings(obtain("tg_findings", lib.tg_guard_end, self._supplied(), span))

    def finish(self, *, cancel: Cancel | None = None) -> Findings:
        """Hashes every file again, and gives the findings of the whole run."""
        with self._lock:
            guard = self._supplied()
            return Findings(
                interruptible(lambda token: obtain("tg_findings", lib.tg_guard_finish, guard, token), cancel)
            )

    def close(self) -> None:
        os.environ.pop(self._marker, None)
        super().close()

    def _supplied(self) -> CData:
        for name, collect in self._domains.items():
            _supply(lib.tg_guard_supply, self._pointer, name, collect)
        return self._pointer
