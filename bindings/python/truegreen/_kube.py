"""The Kubernetes checks. See docs/kubernetes.md."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple, Protocol, Unpack

from ._cancel import Cancel, interruptible
from ._checker import ANSWERED, Call, Rows, UnsupportedCallError, Value, drive
from ._ffi import CData, call, create, obtain, text
from ._findings import Findings
from ._option_names import Options
from ._options import native
from ._raw import ffi, lib

Manifest = str | bytes | Mapping[str, object] | Sequence[Mapping[str, object]]


class KubeName(NamedTuple):
    """An empty namespace is the client's default."""

    api_version: str
    kind: str
    name: str
    namespace: str = ""


class KubeClient(Protocol):
    """Your own client. Objects are JSON as the server sent it. A refusal may carry the HTTP `status`."""

    def get(self, name: KubeName) -> str | bytes | None:
        """Reads past any cache. None if there is no such object."""

    def apply(self, name: KubeName, manager: str, body: str) -> str | bytes:
        """Server-side-applies with force."""

    def patch(self, name: KubeName, body: str) -> None:
        """Sends a JSON merge patch."""

    def list(self, namespace: str, kinds: Sequence[str]) -> Iterable[tuple[str, str, str | bytes]]:
        """The apiVersion, kind and List of each of these kinds, or else of each that could be a child."""


def run_kube_apply(*, cancel: Cancel | None = None, **options: Unpack[Options]) -> Findings:
    """The command `kube apply-check`."""
    given = native(options)
    return Findings(
        interruptible(lambda token: create("tg_findings", lib.tg_kube_apply_check, given, token), cancel)
    )


def run_kube_converge(target: str, *, cancel: Cancel | None = None, **options: Unpack[Options]) -> Findings:
    """The command `kube converge-check`, for KIND/NAME."""
    name, given = text(target), native(options)
    return Findings(
        interruptible(
            lambda token: create("tg_findings", lib.tg_kube_converge_check, name, given, token), cancel
        )
    )


def kube_apply(
    payload: Callable[[], Manifest], *, client: KubeClient | None = None, **options: Unpack[Options]
) -> Findings:
    """Checks that applying again is a no-op. `payload` is called for every apply, and gives text or objects.

    Without a `client`, the options name the cluster, and what the check created is deleted afterwards.
    """

    def render() -> Rows:
        manifest = payload()
        if isinstance(manifest, str | bytes):
            return [{"text": manifest}]
        return [
            {"text": json.dumps(item)} for item in ([manifest] if isinstance(manifest, Mapping) else manifest)
        ]

    given = native(options)
    return _drive(create("tg_checker", lib.tg_kube_apply_checker_new, given), render, client, given)


def kube_converge(
    target: KubeName,
    reconciler: Callable[[], timedelta | None] | None = None,
    *,
    client: KubeClient | None = None,
    **options: Unpack[Options],
) -> Findings:
    """Checks that a reconciler stops writing. It returns how soon it wants to run again, if it does.

    Without a `reconciler`, a controller is already running. Without a `client`, the options name the cluster.
    """

    def reconcile() -> Rows:
        if reconciler is None:
            raise UnsupportedCallError
        after = reconciler()
        return [] if after is None else [{"requeue_after_ms": after // timedelta(milliseconds=1)}]

    given = native({**options, "namespace": target.namespace} if target.namespace else options)
    words = map(text, (target.api_version, target.kind, target.name))
    return _drive(
        create("tg_checker", lib.tg_kube_converge_checker_new, *words, given), reconcile, client, given
    )


def _drive(checker: CData, own: Callable[[], Rows], client: KubeClient | None, options: CData) -> Findings:
    cluster = (
        create("tg_kube_cluster", lib.tg_kube_cluster_open, options, ffi.NULL) if client is None else None
    )

    def perform(asked: Call) -> Rows | None:
        if asked.name in ("render", "reconcile"):
            return own()
        if client is not None:
            return _ask(client, asked)
        call(lib.tg_kube_cluster_answer, cluster, checker)
        return ANSWERED

    if client is not None:
        return drive(checker, perform)
    try:
        drive(checker, perform)
    finally:
        findings = obtain("tg_findings", lib.tg_kube_cluster_finish, cluster, checker)
    return Findings(findings)


def _name_in(row: Mapping[str, Value]) -> KubeName:
    return KubeName(*(str(row[field]) for field in KubeName._fields))


def _apply(client: KubeClient, row: Mapping[str, Value]) -> Mapping[str, Value]:
    try:
        return {"object": client.apply(_name_in(row), str(row["manager"]), str(row["body"]))}
    except Exception as error:
        status = getattr(error, "status", None)
        return {"error": str(error), "status": status if isinstance(status, int) else None}


def _ask(client: KubeClient, asked: Call) -> Rows | None:
    first = asked.rows[0]
    match asked.name:
        case "get":
            return [{"object": client.get(_name_in(row))} for row in asked.rows]
        case "apply":
            return [_apply(client, row) for row in asked.rows]
        case "patch":
            client.patch(_name_in(first), str(first["body"]))
            return None
        case "list":
            lists = client.list(str(first["namespace"]), str(first["kinds"]).replace(",", " ").split())
            return [{"api_version": version, "kind": kind, "list": found} for version, kind, found in lists]
    raise UnsupportedCallError
