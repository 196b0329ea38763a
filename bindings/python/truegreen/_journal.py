"""The journal of test verdicts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self, Unpack

from ._cancel import Cancel, interruptible
from ._enums import Format
from ._ffi import CData, Handle, OwnedRecords, call, create, obtain, text
from ._flakes import Flakes, Observation, batch_of, read_observation
from ._option_names import Options, StrPath
from ._options import native
from ._raw import ffi, lib


@dataclass(frozen=True, slots=True)
class Totals:
    """What an import, an export or a compaction did."""

    observations: int
    duplicates: int
    skips: int
    aged_out: int
    malformed_lines: int


class Observations(OwnedRecords[Observation]):
    """A sequence of a journal's observations at one moment."""

    def __init__(self, pointer: CData) -> None:
        super().__init__(
            pointer,
            lib.tg_observations_count(pointer),
            "tg_observation",
            lib.tg_observations_get,
            read_observation,
        )

    @property
    def malformed_lines(self) -> int:
        """How many of the journal's lines were skipped."""
        return int(lib.tg_observations_malformed_lines(self._pointer))


class Journal(Handle):
    """A workspace's evidence. Any number of threads and processes may use it at once."""

    @classmethod
    def open(cls, **options: Unpack[Options]) -> Self:
        """With `no_cache=True`, it records nothing and its results are empty."""
        return cls(create("tg_journal", lib.tg_journal_open, native(options)))

    def record(self, observations: Iterable[Observation]) -> None:
        """Appends all of the observations or none."""
        with batch_of(observations) as batch:
            call(lib.tg_journal_record, self._pointer, *batch)

    def load(self, *, cancel: Cancel | None = None) -> Observations:
        return Observations(self._read("tg_observations", lib.tg_journal_load, cancel))

    def detect(self, *, cancel: Cancel | None = None) -> Flakes:
        return Flakes(self._read("tg_flakes", lib.tg_journal_detect_cancellable, cancel))

    def import_file(self, path: StrPath, *, cancel: Cancel | None = None) -> Totals:
        """Adds a file of JSON lines, less what the journal holds already."""
        return self._transfer(lib.tg_journal_import, cancel, text(path))

    def export(self, path: StrPath, /, *, cancel: Cancel | None = None, **options: Unpack[Options]) -> Totals:
        """Writes JSON lines. Failure output is left out without `details=True`."""
        return self._transfer(lib.tg_journal_export, cancel, native(options), text(path))

    def export_to_descriptor(
        self,
        descriptor: int,
        format: Format = Format.TEXT,
        *,
        cancel: Cancel | None = None,
        **options: Unpack[Options],
    ) -> Totals:
        """Like `export`. `Format.JSON` writes one document."""
        return self._transfer(lib.tg_journal_export_fd, cancel, native(options), descriptor, format)

    def compact(self, *, cancel: Cancel | None = None) -> Totals:
        """Shrinks the journal. Detection reports the same flakes afterwards."""
        return self._transfer(lib.tg_journal_compact, cancel)

    def _read(self, c_type: str, function: Callable[..., int], cancel: Cancel | None) -> CData:
        return interruptible(lambda token: obtain(c_type, function, self._pointer, token), cancel)

    def _transfer(self, function: Callable[..., int], cancel: Cancel | None, *arguments: object) -> Totals:
        totals = ffi.new("tg_journal_totals *")
        size = ffi.sizeof("tg_journal_totals")
        interruptible(lambda token: call(function, self._pointer, *arguments, token, totals, size), cancel)
        return Totals(
            totals.observations, totals.duplicates, totals.skips, totals.aged_out, totals.malformed_lines
        )
