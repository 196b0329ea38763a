"""The value that every check ends in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ._enums import ExitCode, Format, Severity, Verdict
from ._ffi import CData, Handle, Records, create, decode, rendered, text
from ._raw import lib


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a check found. `detail` is a test's own output, given only with `details=True`."""

    kind: str
    severity: Severity
    subject: str
    message: str
    diff: str
    detail: str
    advice: str
    accepted: str


def _finding(item: CData, _index: int) -> Finding:
    texts = (item.subject, item.message, item.diff, item.detail, item.advice, item.accepted)
    return Finding(decode(item.kind), Severity(item.severity), *map(decode, texts))


class Findings(Handle):
    """A verdict, and the findings behind it."""

    @classmethod
    def unjudged(cls, message: str) -> Self:
        """The findings of a check that could not be made."""
        return cls(create("tg_findings", lib.tg_findings_unjudged, text(message)))

    @property
    def verdict(self) -> Verdict:
        return Verdict(lib.tg_findings_verdict(self._pointer))

    @property
    def exit_code(self) -> ExitCode:
        """What a program should exit with. It is zero when green, and under `report_only`."""
        return ExitCode(lib.tg_findings_exit_code(self._pointer))

    @property
    def items(self) -> Sequence[Finding]:
        """Worst first."""
        return Records(
            self, lib.tg_findings_count(self._pointer), "tg_finding", lib.tg_findings_get, _finding
        )

    @property
    def counters(self) -> dict[str, int]:
        """Totals such as "passed"."""
        count = lib.tg_findings_counter_count(self._pointer)
        return dict(
            Records(
                self,
                count,
                "tg_counter",
                lib.tg_findings_counters,
                lambda item, _: (decode(item.name), item.value),
            )
        )

    def field(self, name: str) -> str:
        """A text that goes with the verdict, such as "state". Empty if there is none."""
        pointer = self._pointer
        return decode(lib.tg_findings_field(pointer, text(name)))

    def render(self, format: Format = Format.TEXT) -> str:
        """As text, JSON or Markdown."""
        return rendered(lib.tg_findings_render, self._pointer, format)

    def require(self) -> None:
        """Raises `CheckFailedError` unless the check passed."""
        __tracebackhide__ = True
        if not self:
            raise CheckFailedError(self)

    def __bool__(self) -> bool:
        """Whether the check passed, so that `assert findings` is never a false green."""
        return self.exit_code == ExitCode.GREEN

    def __str__(self) -> str:
        return self.render()


class CheckFailedError(AssertionError):
    """A check was red, or could not be judged."""

    def __init__(self, findings: Findings) -> None:
        super().__init__(str(findings))
        self.findings = findings
