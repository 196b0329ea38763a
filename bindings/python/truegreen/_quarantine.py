"""The tests whose failures a team has agreed to excuse."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self, Unpack

from ._enums import Format
from ._ffi import Array, CData, Handle, Records, call, create, decode, decode_all, rendered, text, texts
from ._option_names import Options, StrPath
from ._options import native, spellings
from ._raw import ffi, lib


@dataclass(frozen=True, slots=True)
class QuarantineEntry:
    """A test with its subtests, or one subtest. It applies only to runs with all the labels of `variant`."""

    package: str
    test: str
    note: str = ""
    owner: str = ""
    ticket: str = ""
    variant: Mapping[str, str] = field(default_factory=dict)
    added: datetime | None = None
    expires: datetime | timedelta | None = None
    """When adding, a timedelta counts from now."""


def _entry(item: CData, _index: int) -> QuarantineEntry:
    package, test, note, owner, ticket = map(
        decode, (item.package, item.test, item.note, item.owner, item.ticket)
    )
    variant = dict(label.partition("=")[::2] for label in decode_all(item.variant, item.variant_count))
    added, expires = (
        datetime.fromtimestamp(time, UTC) if time else None for time in (item.added_unix, item.expires_unix)
    )
    return QuarantineEntry(package, test, note, owner, ticket, variant, added, expires)


def _record(entry: QuarantineEntry, labels: Array) -> dict[str, object]:
    record = {name: text(getattr(entry, name)) for name in ("package", "test", "note", "owner", "ticket")}
    record |= {"variant": labels.data, "variant_count": labels.count}
    if entry.added:
        record["added_unix"] = int(entry.added.timestamp())
    if isinstance(entry.expires, datetime):
        record["expires_unix"] = int(entry.expires.timestamp())
    elif entry.expires is not None:
        record["expires"] = text(*spellings(entry.expires))
    return record


class Quarantine(Handle):
    """A list of entries. A missing file is an empty list; one that does not parse raises `FormatError`."""

    @classmethod
    def new(cls) -> Self:
        """An empty quarantine, with no file."""
        return cls(create("tg_quarantine", lib.tg_quarantine_new))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(create("tg_quarantine", lib.tg_quarantine_load, text(path)))

    @classmethod
    def open(cls, **options: Unpack[Options]) -> Self:
        """Loads the workspace's own file."""
        return cls(create("tg_quarantine", lib.tg_quarantine_open, native(options)))

    @classmethod
    def edit(cls, **options: Unpack[Options]) -> Self:
        """Like `open`, but other editors wait, uninterruptibly, until this one is closed."""
        return cls(create("tg_quarantine", lib.tg_quarantine_edit, native(options)))

    def close(self) -> None:
        """Frees it at once, so that an editor's lock does not wait for garbage collection."""
        with self._lock:
            pointer, self._owned = self._owned, None
            if pointer is not None:
                ffi.release(pointer)

    @property
    def path(self) -> Path | None:
        """Where it was loaded from, whether or not a file is there."""
        with self._exclusive() as quarantine:
            path = decode(lib.tg_quarantine_path(quarantine))
        return Path(path) if path else None

    def save(self, path: StrPath = "") -> None:
        """Writes it atomically, by default to where it came from."""
        with self._exclusive() as quarantine:
            call(lib.tg_quarantine_save, quarantine, text(path))

    def add(self, *entries: QuarantineEntry) -> int:
        """Adds or updates all of the entries or none, and returns how many were new."""
        labels = [texts(spellings(entry.variant)) for entry in entries]
        batch = Array("tg_quarantine_entry", map(_record, entries, labels))
        added = ffi.new("size_t *")
        with self._exclusive() as quarantine:
            call(lib.tg_quarantine_add, quarantine, batch.data, batch.count, batch.stride, added)
        return int(added[0])

    def remove(self, package: str, test: str) -> int:
        """Removes the entries that name exactly this test, and returns how many."""
        removed = ffi.new("size_t *")
        with self._exclusive() as quarantine:
            call(lib.tg_quarantine_remove, quarantine, text(package), text(test), removed)
        return int(removed[0])

    def contains(self, package: str, test: str, labels: Mapping[str, str] | None = None) -> bool:
        """Whether an unexpired entry covers this test in a run with these labels."""
        given = texts(spellings(labels))
        with self._exclusive() as quarantine:
            return bool(
                lib.tg_quarantine_contains(quarantine, text(package), text(test), given.data, given.count)
            )

    def __contains__(self, test: tuple[str, str]) -> bool:
        return self.contains(*test)

    def __len__(self) -> int:
        with self._exclusive() as quarantine:
            return int(lib.tg_quarantine_length(quarantine))

    def entries(self) -> list[QuarantineEntry]:
        """A copy of them all, expired ones too."""
        with self._exclusive():
            return list(Records(self, len(self), "tg_quarantine_entry", lib.tg_quarantine_entries, _entry))

    def blocked(self) -> dict[str, tuple[str, ...]]:
        """The unexpired tests by package, as mutation testers exclude them."""

        def pair(item: CData, _index: int) -> tuple[str, tuple[str, ...]]:
            return decode(item.package), decode_all(item.tests, item.test_count)

        with self._exclusive():
            return dict(Records(self, len(self), "tg_blocked", lib.tg_quarantine_blocked, pair))

    def render(self, format: Format = Format.TEXT) -> str:
        """As text or JSON."""
        with self._exclusive() as quarantine:
            return rendered(lib.tg_quarantine_render, quarantine, format)
