"""Store contracts. docs/contracts.md lists the promises."""

import unittest
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, ClassVar, Protocol, Unpack

from ._cancel import Cancel, interruptible
from ._checker import Call, Rows, UnsupportedCallError, drive
from ._enums import Severity
from ._ffi import create, decode, text, texts
from ._findings import Findings
from ._option_names import Options, StrPath
from ._options import native
from ._raw import ffi, lib


@dataclass(frozen=True, slots=True)
class Step:
    """One entry in a session's history. `tool_args` is raw JSON, and a store may set `created_at` itself."""

    session: str
    index: int
    type: str
    content: str
    tool_args: str | None = None
    duration_ms: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    created_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class SessionSummary:
    """How a session ended."""

    status: str
    prompt_tokens: int
    completion_tokens: int
    step_count: int
    duration_ms: int
    bytes_carried: int


class StepStore(Protocol):
    """A log of steps for each session. An exception is a refusal."""

    def append(self, step: Step, /) -> object: ...
    def last_n(self, session: str, n: int, /) -> Sequence[Step]: ...


class SessionStore(Protocol):
    """The latest data of each session, as raw JSON. An exception is a refusal."""

    def get(self, session: str, /) -> str | None: ...
    def exists(self, session: str, /) -> bool: ...
    def update_data(self, session: str, data: str | None, /) -> object: ...
    def finalize(self, session: str, summary: SessionSummary, /) -> object: ...


class _Contract(ABC):
    options: ClassVar[Options] = {}
    _name: ClassVar[str]

    def __init_subclass__(cls, contract: str = "", **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if contract:
            cls._name = contract
            cases = ffi.new("tg_contract_case[]", lib.tg_contract_case_count(text(contract)))
            lib.tg_contract_cases(text(contract), 0, cases, len(cases), ffi.sizeof("tg_contract_case"))
            for case in cases:
                test = _test_of(decode(case.name), decode(case.promise))
                setattr(cls, test.__name__, test)

    def new_store(self) -> Any:
        """Gives a fresh, empty store. It is called many times in each case."""
        raise NotImplementedError("the contract needs a method new_store")

    def reopen(self, store: Any) -> Any:
        """Optional: closes a store, and gives another on the same data."""
        raise UnsupportedCallError

    def close(self, store: Any) -> None:
        """Is called with each store that is no longer needed. It calls the store's `close`, if it has one."""
        getattr(store, "close", lambda: None)()

    @abstractmethod
    def _perform(self, store: Any, name: str, fields: dict[str, Any], is_alone: bool) -> Rows | None: ...

    def check(self, **options: Unpack[Options]) -> Findings:
        """Runs every case, or those in `case`, as one check."""
        stores: list[Any] = []

        def close() -> None:
            if stores:
                self.close(stores.pop())

        def perform(call: Call) -> Rows | None:
            if call.name == "reset":
                close()
                stores.append(self.new_store())
            elif call.name == "reopen":
                stores[0] = self.reopen(stores[0])
            else:
                return self._perform(stores[0], call.name, call.rows[0], call.lane == 0)
            return None

        given = native({**self.options, **options})
        try:
            return drive(create("tg_checker", lib.tg_contract_checker, text(self._name), given), perform)
        finally:
            close()


def _test_of(case: str, promise: str) -> Callable[[_Contract], None]:
    def test(self: _Contract) -> None:
        __tracebackhide__ = True
        findings = self.check(case=[case])
        findings.require()
        if findings.counters["skipped"]:
            raise unittest.SkipTest(findings.items[0].message)
        if any(item.severity != Severity.NOTE for item in findings.items):
            warnings.warn(str(findings), stacklevel=1)
        elif findings.items:
            print(findings)

    test.__name__, test.__doc__ = "test_" + case.replace("-", "_"), promise
    return test


_KEPT = tuple(name for name in Step.__slots__ if name != "created_at")


class StepStoreContract(_Contract, contract="step-store"):
    """Subclass it as `Test...` and define `new_store`: pytest collects a test for each case."""

    def ensure_session(self, store: Any, session: str) -> None:
        """Optional: is called once for each session, before its first append."""
        raise UnsupportedCallError

    def _perform(self, store: StepStore, name: str, fields: dict[str, Any], is_alone: bool) -> Rows | None:
        if name == "ensure_session":
            self.ensure_session(store, fields["session"])
        elif name == "append":
            created_at = datetime.fromisoformat(fields.pop("created_at"))
            store.append(Step(**fields, created_at=created_at))
        else:
            steps = store.last_n(fields["session"], fields["n"])
            rows = [{name: getattr(step, name) for name in _KEPT} for step in steps]
            # The list is the caller's to change. A store that still uses it shows that on a later read.
            if is_alone and isinstance(steps, list):
                steps[:] = [replace(Step(**row), content="#") for row in rows]
            return rows
        return None


class SessionStoreContract(_Contract, contract="session-store"):
    """Subclass it as `Test...` and define `new_store`: pytest collects a test for each case."""

    def _perform(self, store: SessionStore, name: str, fields: dict[str, Any], is_alone: bool) -> Rows | None:
        session = fields.pop("session")
        if name == "get":
            return [{"data": store.get(session)}]
        if name == "exists":
            return [{"exists": bool(store.exists(session))}]
        if name == "update_data":
            store.update_data(session, fields["data"])
        else:
            store.finalize(session, SessionSummary(**fields))
        return None


def check_store_adapter(
    contract: str, command: Sequence[StrPath], *, cancel: Cancel | None = None, **options: Unpack[Options]
) -> Findings:
    """Holds the store behind an adapter process to "step-store" or "session-store"."""
    words = texts(command)
    arguments = (text(contract), words.data, words.count, native(options))
    return Findings(
        interruptible(
            lambda token: create("tg_findings", lib.tg_contract_check_adapter, *arguments, token), cancel
        )
    )
