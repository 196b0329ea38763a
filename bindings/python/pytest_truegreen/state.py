"""--truegreen-state: names the test or fixture that left the machine changed."""

import os
from collections.abc import Generator
from typing import Any

import pytest
import truegreen

from .gating import options_of

Wrapper = Generator[None, Any, None]


def register(config: pytest.Config) -> None:
    summary = Summary()
    config.pluginmanager.register(summary)
    # pytest-xdist's controller runs no test; each of its workers has a guard.
    if getattr(config.option, "dist", "no") != "no" and getattr(config.option, "tx", None):
        return
    try:
        guard = truegreen.Guard(**options_of(config))
    except truegreen.Error as error:
        raise pytest.UsageError(f"truegreen: {error}") from None
    config.add_cleanup(guard.close)
    config.pluginmanager.register(Watcher(guard, summary))


class Summary:
    """Gathers each process's closing check, and fails the run on them."""

    def __init__(self) -> None:
        self.results: list[tuple[int, str]] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        lost = (
            int(truegreen.ExitCode.UNJUDGED),
            "truegreen: unjudged: a worker ended before its closing check\n",
        )
        self.results.append(getattr(node, "workeroutput", {}).get("truegreen_state", lost))

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Wrapper:
        yield
        if session.exitstatus == pytest.ExitCode.OK and any(code for code, _ in self.results):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("system state")
        # Every worker sees the whole machine, so their reports repeat each other.
        worst = max((code for code, _ in self.results), default=0)
        reports = [report for code, report in self.results if code or not worst]
        for report in dict.fromkeys(reports if worst else reports[:1]):
            terminalreporter.write(report)


class Watcher:
    def __init__(self, guard: truegreen.Guard, summary: Summary) -> None:
        self._guard = guard
        self._summary = summary
        self._running = [0]  # innermost last
        self._torn_down: list[int] = []
        self._failures: list[str] = []

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for domains in session.config.hook.pytest_truegreen_domains():
            for name, collect in domains.items():
                self._guard.add_domain(name, collect)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Wrapper:
        marks = list(item.iter_markers(item.config.getini("truegreen_modifies_marker")))
        patterns = [
            pattern
            for mark in marks
            for pattern in [word for word in mark.args if isinstance(word, str | os.PathLike)] or ["*"]
        ]
        reason = "; ".join(str(mark.kwargs["reason"]) for mark in marks if "reason" in mark.kwargs)
        self._running = [0, self._guard.begin(item.nodeid, modifies=patterns, reason=reason)]
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        # Parameters and the like of monkeypatch act only for their test, and need no checks of their own.
        if fixturedef.scope == "function" and str(getattr(fixturedef.func, "__module__", "")).startswith(
            "_pytest."
        ):
            yield
            return
        span = self._guard.begin(
            fixturedef.argname, kind=truegreen.SpanKind.FIXTURE, parent=self._running[-1]
        )

        def resume() -> None:
            self._guard.resume(span, self._running[-1])
            self._running.append(span)

        def hold() -> None:
            self._running.remove(span)
            self._guard.hold(span)

        def retire() -> None:
            hold()
            self._torn_down.append(span)

        # Finalizers run last to first, so these two bracket the fixture's own.
        fixturedef.addfinalizer(retire)
        self._running.append(span)
        yield
        fixturedef.addfinalizer(resume)
        hold()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self) -> Wrapper:
        yield
        # Only now has a fixture's scope ended: one that it uses, such as monkeypatch, may clean up after it.
        spans = [*self._torn_down, *self._running[1:]]
        self._torn_down, self._running = [], [0]
        for span in spans:
            with self._guard.end(span) as findings:
                if not findings:
                    self._failures.append(findings.field("report"))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Wrapper:
        report = (yield).get_result()
        if report.when == "teardown" and self._failures:
            earlier = [str(report.longrepr)] if report.failed else []
            report.outcome, report.longrepr = "failed", "\n".join([*earlier, *self._failures])
            vars(report).pop("wasxfail", None)
            self._failures = []

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        with self._guard.finish() as findings:
            result = (int(findings.exit_code), findings.field("report"))
        self._summary.results.append(result)
        getattr(session.config, "workeroutput", {})["truegreen_state"] = result
