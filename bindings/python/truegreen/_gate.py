"""The test gate."""

from collections.abc import Sequence
from typing import Unpack

from ._cancel import Cancel, interruptible
from ._ffi import Handle, call, create, obtain, text, texts
from ._findings import Findings
from ._option_names import Options, StrPath
from ._options import native
from ._raw import ffi, lib
from ._report import Report


def run(command: Sequence[StrPath], *, cancel: Cancel | None = None, **options: Unpack[Options]) -> Findings:
    """Runs a test command, retries and confirms as needed, records the evidence and gives the verdict.

    The runner's output is shown only if `stream_fd` names a descriptor.
    """
    words, given = texts(command), native(options)
    return Findings(
        interruptible(
            lambda token: create("tg_findings", lib.tg_run, words.data, words.count, given, token), cancel
        )
    )


class Gate(Handle):
    """The gate for one run that you make. Open it before the tests, so that it sees the code change."""

    def __init__(self, *, cancel: Cancel | None = None, **options: Unpack[Options]) -> None:
        # The gate keeps the token, even if the caller closes theirs.
        self._cancel = Cancel() if cancel is None else cancel
        self._token = self._cancel._pointer
        given = native(options)
        super().__init__(
            interruptible(lambda token: create("tg_gate", lib.tg_gate_open, given, token), self._cancel)
        )

    def excuses(self, package: str, test: str) -> bool:
        """Whether the quarantine excuses a failure of this test, under this run's variant."""
        excused = ffi.new("bool *")
        with self._exclusive() as gate:
            call(lib.tg_gate_excuses, gate, text(package), text(test), excused)
        return bool(excused[0])

    def judge(self, report: Report, exit_code: int) -> Findings:
        """Records and judges the run. `exit_code` is as `subprocess` gives it."""
        with self._exclusive() as gate:
            return Findings(
                interruptible(
                    lambda _: obtain("tg_findings", lib.tg_gate_judge, gate, report._pointer, exit_code),
                    self._cancel,
                )
            )
