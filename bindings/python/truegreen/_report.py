"""Test reports, in any known format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self, Unpack

from ._cancel import Cancel, interruptible
from ._enums import Format, Outcome
from ._ffi import CData, Handle, Records, call, create, decode, obtain, rendered, text, texts
from ._option_names import Options, StrPath
from ._options import native
from ._raw import ffi, lib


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


@dataclass(frozen=True, slots=True)
class Test:
    """A test, with the outcome and duration of its last attempt."""

    __test__ = False

    package: str
    name: str
    outcome: Outcome
    seconds: float
    flaky: bool
    ambiguous: bool
    attempts: Sequence[Attempt] = field(compare=False)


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
        """In order of first appearance."""
        return Records(
            self, lib.tg_report_test_count(self._pointer), "tg_test", lib.tg_report_tests, self._test
        )

    @property
    def problems(self) -> Sequence[Problem]:
        return Records(
            self, lib.tg_report_problem_count(self._pointer), "tg_problem", lib.tg_report_problems, _problem
        )

    def render(self, format: Format = Format.TEXT, **options: Unpack[Options]) -> str:
        """As text, JSON or JUnit."""
        return rendered(lib.tg_report_render, self._pointer, format, native(options))

    def _test(self, item: CData, test: int) -> Test:
        def attempt(item: CData, index: int) -> Attempt:
            subtests = Records(
                self, item.subtest_count, "tg_subtest", lib.tg_report_subtests, _subtest, (test, index)
            )
            return Attempt(
                Outcome(item.outcome),
                item.seconds,
                decode(item.detail),
                item.cached,
                item.interrupted,
                subtests,
            )

        attempts = Records(self, item.attempt_count, "tg_attempt", lib.tg_report_attempts, attempt, (test,))
        return Test(
            decode(item.package),
            decode(item.name),
            Outcome(item.outcome),
            item.seconds,
            item.flaky,
            item.ambiguous,
            attempts,
        )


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
