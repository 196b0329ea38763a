"""Tells whether a green build can be believed."""

from ._babysit import Babysitter, BabysitterStatus, Forge, babysit, babysitter_metrics
from ._cancel import Cancel
from ._contract import (
    SessionStore,
    SessionStoreContract,
    SessionSummary,
    Step,
    StepStore,
    StepStoreContract,
    check_store_adapter,
)
from ._enums import (
    CiState,
    ExitCode,
    Format,
    HistoryKind,
    Outcome,
    Phase,
    Severity,
    SpanKind,
    Status,
    Verdict,
)
from ._errors import (
    ArgumentError,
    CancelledError,
    Error,
    FormatError,
    InputOutputError,
    LimitError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._findings import CheckFailedError, Finding, Findings
from ._fingerprint import Fingerprint
from ._flakes import Evidence, Flake, Flakes, Observation
from ._gate import Gate, run
from ._history import HistoryCall, check_linearizable
from ._journal import Journal, Observations, Totals
from ._kube import KubeClient, KubeName, kube_apply, kube_converge, run_kube_apply, run_kube_converge
from ._option_names import Options
from ._quarantine import Quarantine, QuarantineEntry
from ._raw import ffi as _c
from ._raw import lib as _library
from ._report import Attempt, Counts, Problem, Report, ReportReader, Subtest, Test
from ._snapshot import Guard, Snapshot, run_guarded

__version__: str = _c.string(_library.tg_version()).decode()

__all__ = [
    "ArgumentError",
    "Attempt",
    "Babysitter",
    "BabysitterStatus",
    "Cancel",
    "CancelledError",
    "CheckFailedError",
    "CiState",
    "Counts",
    "Error",
    "Evidence",
    "ExitCode",
    "Finding",
    "Findings",
    "Fingerprint",
    "Flake",
    "Flakes",
    "Forge",
    "Format",
    "FormatError",
    "Gate",
    "Guard",
    "HistoryCall",
    "HistoryKind",
    "InputOutputError",
    "Journal",
    "KubeClient",
    "KubeName",
    "LimitError",
    "NotFoundError",
    "Observation",
    "Observations",
    "Options",
    "OutOfMemoryError",
    "Outcome",
    "Phase",
    "Problem",
    "Quarantine",
    "QuarantineEntry",
    "Report",
    "ReportReader",
    "SessionStore",
    "SessionStoreContract",
    "SessionSummary",
    "Severity",
    "Snapshot",
    "SpanKind",
    "Status",
    "Step",
    "StepStore",
    "StepStoreContract",
    "Subtest",
    "Test",
    "Totals",
    "UnsupportedError",
    "Verdict",
    "babysit",
    "babysitter_metrics",
    "check_linearizable",
    "check_store_adapter",
    "kube_apply",
    "kube_converge",
    "run",
    "run_guarded",
    "run_kube_apply",
    "run_kube_converge",
]
