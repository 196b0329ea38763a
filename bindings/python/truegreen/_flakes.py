"""Observations, and the flakes that they show."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from ._enums import Format, Outcome
from ._ffi import Array, CData, OwnedRecords, Records, create, decode, decode_all, rendered, text
from ._quarantine import Quarantine
from ._raw import ffi, lib


class Observation(NamedTuple):
    """One verdict of one test. A time of 0 means now, and no source means "run"."""

    package: str
    test: str
    fingerprint: str
    outcome: Outcome
    source: str = ""
    detail: str = ""
    tree: str = ""
    unix_time: int = 0
    seconds: float = 0


def read_observation(item: CData, _index: int) -> Observation:
    package, test, fingerprint, source, detail, tree = map(
        decode, (item.package, item.test, item.fingerprint, item.source, item.detail, item.tree)
    )
    return Observation(
        package, test, fingerprint, Outcome(item.outcome), source, detail, tree, item.unix_time, item.seconds
    )


@contextmanager
def batch_of(observations: Iterable[Observation]) -> Iterator[tuple[CData, int, int]]:
    """The records, their count and their stride, which borrow from the observations."""
    rows = tuple(observations)
    records = ffi.new("tg_observation[]", len(rows))
    if not lib.borrow_observations(id(rows), records):
        members = (Observation(*row)._asdict().items() for row in rows)
        copied = Array(
            "tg_observation", ({k: text(v) if isinstance(v, str) else v for k, v in row} for row in members)
        )
        records = copied.data
    yield records, len(rows), ffi.sizeof("tg_observation")


@dataclass(frozen=True, slots=True)
class Evidence:
    """What was seen of a test at one fingerprint. `detail` is a failure's output, which can hold secrets."""

    fingerprint: str
    passes: int
    fails: int
    sources: tuple[str, ...]
    first_unix: int
    last_unix: int
    detail: str
    suspected: bool


@dataclass(frozen=True, slots=True)
class Flake:
    """A test that both passed and failed at one fingerprint."""

    package: str
    test: str
    passes: int
    fails: int
    suspected: bool
    evidence: Sequence[Evidence] = field(compare=False)


def _evidence(item: CData, _index: int) -> Evidence:
    sources = decode_all(item.sources, item.source_count)
    times = (item.first_unix, item.last_unix)
    return Evidence(
        decode(item.fingerprint),
        item.passes,
        item.fails,
        sources,
        *times,
        decode(item.detail),
        item.suspected,
    )


class Flakes(OwnedRecords[Flake]):
    """A sequence of flakes, by package and test."""

    def __init__(self, pointer: CData) -> None:
        super().__init__(pointer, lib.tg_flakes_count(pointer), "tg_flake", lib.tg_flakes_get, self._flake)

    def _flake(self, item: CData, index: int) -> Flake:
        evidence = Records(
            self, item.evidence_count, "tg_evidence", lib.tg_flakes_evidence, _evidence, (index,)
        )
        return Flake(
            decode(item.package), decode(item.test), item.passes, item.fails, item.suspected, evidence
        )

    @classmethod
    def detect(cls, observations: Iterable[Observation]) -> Self:
        """Detects among observations in memory."""
        with batch_of(observations) as batch:
            return cls(create("tg_flakes", lib.tg_flakes_detect, *batch))

    @property
    def malformed_lines(self) -> int:
        """How many of the journal's lines were skipped."""
        return int(lib.tg_flakes_malformed_lines(self._pointer))

    def render(self, format: Format = Format.TEXT, quarantine: Quarantine | None = None) -> str:
        """As text or JSON, marking those that `quarantine` covers."""
        with nullcontext(ffi.NULL) if quarantine is None else quarantine._exclusive() as marks:
            return rendered(lib.tg_flakes_render, self._pointer, marks, format)
