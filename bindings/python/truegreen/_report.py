"""Test reports, in any known format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from typing import Self, Unpack

from ._cancel import Cancel, interruptible
from ._enums import Format, Outcome
from ._ffi import CData, Handle, Records, call, create, decode, obtain, rendered, text, texts
from ._option_names import Options, StrPath
from ._options import native
from ._raw import ffi, lib

_OUTCOMES = list(Outcome)


@dataclass(frozen=True, slots=True)
class Counts:
    """Distinct top-level tests, by their last attempt. Flaky ones are counted again."""

    passed: int
    failed: int
    skipped: int
    flaky: int


@dataclass(frozen=True, slots=True)
class Subtest:
    """A Go subtest at any depth, a case in an executable, or a TAP subtest, by its full name."""

    name: str
    outcome: Outcome
    seconds: float
    detail: str


@dataclass(frozen=True, slots=True)
class Attempt:
    """One run of a test. `detail` is a failure's output, which can hold secrets."""

    outcome: Outcome
    seconds: float
    detail: str
    cached: bool
    interrupted: bool
    subtests: Sequence[Subtest] = field(compare=False)


class Test:
    """A test, with the outcome and duration of its last attempt. Each member is read when it is asked for."""

    __test__ = False
    __slots__ = ("_index", "_item", "_keep", "_report")

    def __init__(self, report: Handle, keep: object, item: CData, index: int) -> None:
        self._keep = keep
        self._report = report
        self._item = item
        self._index = index

    @property
    def package(self) -> str:
        return decode(self._item.package)

    @property
    def name(self) -> str:
        return decode(self._item.name)

    @property
    def outcome(self) -> Outcome:
        index: int = self._item.outcome
        return _OUTCOMES[index]

    @property
    def seconds(self) -> float:
        return float(self._item.seconds)

    @property
    def flaky(self) -> bool:
        """One attempt passed, and another failed."""
        return bool(self._item.flaky)

    @property
    def ambiguous(self) -> bool:
        """Several tests share this name, and the one attempt is their worst."""
        return bool(self._item.ambiguous)

    @property
    def attempts(self) -> Sequence[Attempt]:
        count = self._item.attempt_count
        return Records(
            self._report, count, "tg_attempt", lib.tg_report_attempts, self._attempt, (self._index,)
        )

    def _attempt(self, item: CData, index: int) -> Attempt:
        within = (self._index, index)
        subtests = Records(
            self._report, item.subtest_count, "tg_subtest", lib.tg_report_subtests, _subtest, within
        )
        return Attempt(
            Outcome(item.outcome), item.seconds, decode(item.detail), item.cached, item.interrupted, subtests
        )

    def __repr__(self) -> str:
        return f"<Test {self.package} {self.name}: {self.outcome.name}>"


@dataclass(frozen=True, slots=True)
class Problem:
    """A failure outside any test, or a sign that the run is incomplete."""

    kind: str
    package: str
    message: str
    detail: str


def _subtest(item: CData, _index: int) -> Subtest:
    return Subtest(decode(item.name), Outcome(item.outcome), item.seconds, decode(item.detail))


def _problem(item: CData, _index: int) -> Problem:
    return Problem(*map(decode, (item.kind, item.package, item.message, item.detail)))


class _Tests(Records[Test]):
    def __init__(self, report: Handle) -> None:
        count = lib.tg_report_test_count(report._pointer)
        super().__init__(report, count, "tg_test", lib.tg_report_tests, partial(Test, report, None))

    def _convert_batch(self, batch: CData, indexes: range) -> list[Test]:
        # An item points into its batch, and its text into the report.
        keep = (batch, self._owner._pointer)
        return list(map(Test, repeat(self._owner), repeat(keep), batch, indexes))


class Report(Handle):
    """What a runner wrote. Only the gate can say whether the run was green."""

    @classmethod
    def read(cls, *paths: StrPath, cancel: Cancel | None = None, **options: Unpack[Options]) -> Self:
        """Reads files into one report."""
        names, given = texts(paths), native(options)
        return cls(
            interruptible(
                lambda token: create("tg_report", lib.tg_report_read, names.data, names.count, given, token),
                cancel,
            )
        )

    @property
    def counts(self) -> Counts:
        counts = ffi.new("tg_counts *")
        lib.tg_report_counts(self._pointer, counts, ffi.sizeof("tg_counts"))
        return Counts(counts.passed, counts.failed, counts.skipped, counts.flaky)

    @property
    def tests(self) -> Sequence[Test]:
        """In order of first appearance. A test that has been read keeps the report's memory alive."""
        return _Tests(self)

    @property
    def problems(self) -> Sequence[Problem]:
        return Records(
            self, lib.tg_report_problem_count(self._pointer), "tg_problem", lib.tg_report_problems, _problem
        )

    def render(self, format: Format = Format.TEXT, **options: Unpack[Options]) -> str:
        """As text, JSON or JUnit."""
        return rendered(lib.tg_report_render, self._pointer, format, native(options))


class ReportReader(Handle):
    """Reads one stream from memory, in pieces of any size."""

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__(create("tg_report_reader", lib.tg_report_reader_new, native(options)))

    def feed(self, data: bytes) -> None:
        with self._exclusive() as reader:
            call(lib.tg_report_reader_feed, reader, text(data))

    def finish(self) -> Report:
        """Raises `FormatError` if the stream held no results."""
        with self._exclusive() as reader:
            return Report(obtain("tg_report", lib.tg_report_reader_finish, reader))
