"""Drives a bot's pull request to merged with main green, or parks it and says why."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Unpack

from ._cancel import Cancel, interruptible
from ._enums import CiState, Phase
from ._ffi import Array, CData, Handle, call, create, decode, obtain, rendered, text
from ._findings import Findings
from ._option_names import Options
from ._options import native
from ._raw import ffi, lib


class Forge(Handle):
    """One repository on GitHub, GitLab or Gitea. Any number of babysitters can share it."""

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__(create("tg_forge", lib.tg_forge_open, native(options)))

    def ci(self, commit: str, branch: str = "", *, cancel: Cancel | None = None) -> tuple[CiState, Findings]:
        """One look at a commit. With a `branch`, the checks that it requires decide."""
        state = ffi.new("tg_ci_state *")
        with self._exclusive() as forge:
            findings = interruptible(
                lambda token: obtain(
                    "tg_findings", lib.tg_forge_ci, forge, text(commit), text(branch), token, state
                ),
                cancel,
            )
        return CiState(state[0]), Findings(findings)


@dataclass(frozen=True, slots=True)
class BabysitterStatus:
    """Where a step left the task. `wait` says when to step again."""

    phase: Phase
    reason: str
    detail: str
    prompt: str
    branch: str
    base: str
    head: str
    merge_commit: str
    pull: int
    iterations: int
    wait: timedelta
    needs_fixer: bool
    finished: bool


def _status(raw: CData) -> BabysitterStatus:
    return BabysitterStatus(
        phase=Phase(raw.phase),
        reason=decode(raw.reason),
        detail=decode(raw.detail),
        prompt=decode(raw.prompt),
        branch=decode(raw.branch),
        base=decode(raw.base),
        head=decode(raw.head),
        merge_commit=decode(raw.merge_commit),
        pull=raw.pull,
        iterations=raw.iterations,
        wait=timedelta(milliseconds=raw.wait_milliseconds),
        needs_fixer=raw.needs_fixer,
        finished=raw.finished,
    )


class Babysitter(Handle):
    """One task: a `saved` one, or else the one that `pr` or `issue` names."""

    def __init__(self, saved: str = "", **options: Unpack[Options]) -> None:
        super().__init__(create("tg_babysitter", lib.tg_babysitter_open, native(options), text(saved)))

    def step(self, forge: Forge, *, cancel: Cancel | None = None) -> BabysitterStatus:
        """Looks at the forge, or does one thing that an earlier step decided. Store `save()` afterwards."""
        status = ffi.new("tg_babysitter_status *")
        size = ffi.sizeof("tg_babysitter_status")
        with self._exclusive() as task, forge._exclusive() as site:
            interruptible(lambda token: call(lib.tg_babysitter_step, task, site, token, status, size), cancel)
            return _status(status)

    def save(self) -> str:
        """The state, as a versioned JSON document."""
        with self._exclusive() as task:
            return rendered(lib.tg_babysitter_save, task)

    def fixed(self, failure: str = "") -> None:
        """Says that the fixer has ended. `failure` is empty if it succeeded."""
        with self._exclusive() as task:
            call(lib.tg_babysitter_fixed, task, text(failure))

    def approve(self, head: str) -> None:
        """Gives the approval that the policy "after-approval" needs, for this head alone."""
        with self._exclusive() as task:
            call(lib.tg_babysitter_approve, task, text(head))

    def resume(self) -> None:
        """Gives a parked task a fresh deadline and fresh iterations."""
        with self._exclusive() as task:
            call(lib.tg_babysitter_resume, task)

    def findings(self) -> Findings:
        """Green when done, red when parked, and otherwise waiting."""
        with self._exclusive() as task:
            return Findings(obtain("tg_findings", lib.tg_babysitter_findings, task))

    @property
    def counters(self) -> dict[str, int]:
        """Counters and timings, by name."""
        counters: dict[str, int] = {}
        counter = ffi.new("tg_counter *")
        with self._exclusive() as task:
            while lib.tg_babysitter_counters(task, len(counters), counter, 1, ffi.sizeof("tg_counter")):
                counters[decode(counter.name)] = counter.value
        return counters


def babysitter_metrics(*babysitters: Babysitter) -> str:
    """The sums of their counters, as Prometheus text."""
    batch = Array(
        "tg_counter", ((text(name), value) for one in babysitters for name, value in one.counters.items())
    )
    return rendered(lib.tg_babysitter_metrics, batch.data, batch.count, batch.stride)


def babysit(*, cancel: Cancel | None = None, **options: Unpack[Options]) -> Findings:
    """Steps a task until it is finished, with the option `implement` as the fixer."""
    given = native(options)
    return Findings(interruptible(lambda token: create("tg_findings", lib.tg_babysit, given, token), cancel))
