"""`pytest --truegreen`: the gate, inside the session."""

import os
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any, NoReturn

import pytest
import truegreen

from .probe import Recorder


def options_of(config: pytest.Config) -> dict[str, Any]:
    options: dict[str, Any] = {
        "directory": [config.invocation_params.dir],
        "markdown": [os.environ.get("GITHUB_STEP_SUMMARY", "")],
    }
    for setting in config.option.truegreen_option:
        name, _, value = setting.partition("=")
        options.setdefault(name, []).append(value or "true")
    return options


def register(config: pytest.Config) -> None:
    try:
        gate = truegreen.Gate(**options_of(config))
    except truegreen.Error as error:
        raise pytest.UsageError(f"truegreen: {error}") from None
    config.add_cleanup(gate.close)
    config.pluginmanager.register(Excuser(gate))
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Judge(config, gate))


class Excuser:
    """Shows an excused failure as an xfail. It then neither stops `-x` nor hides another one."""

    def __init__(self, gate: truegreen.Gate) -> None:
        self._gate = gate

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        # The last test's teardown also ends fixtures that others share, so its errors are never excused.
        if (
            report.failed
            and report.when != "teardown"
            and self._gate.excuses(*item.nodeid.partition("::")[::2])
        ):
            report.outcome = "skipped"
            report.wasxfail = "quarantined"
            report.truegreen_excused = True


class Judge:
    """Records the session and has the last word on its exit status."""

    def __init__(self, config: pytest.Config, gate: truegreen.Gate) -> None:
        self._gate = gate
        self._findings: truegreen.Findings | None = None
        descriptor, name = tempfile.mkstemp(prefix="truegreen-")
        os.close(descriptor)
        self._events = Path(name)
        config.add_cleanup(self._events.unlink)
        config.pluginmanager.register(Recorder(config, self._events))
        self._refuse_silent_exit(config)

    @staticmethod
    def _refuse_silent_exit(config: pytest.Config) -> None:
        """A test that calls os._exit(0) would end the session as a success."""
        real_exit, session_process = os._exit, os.getpid()

        def exit_as_failure(status: int) -> NoReturn:
            real_exit(status or int(os.getpid() == session_process))

        patch = pytest.MonkeyPatch()
        patch.setattr(os, "_exit", exit_as_failure)
        config.add_cleanup(patch.undo)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        yield
        try:
            with truegreen.ReportReader() as reader:
                reader.feed(self._events.read_bytes())
                self._findings = self._gate.judge(reader.finish(), int(session.exitstatus))
        except truegreen.Error as error:
            self._findings = truegreen.Findings.unjudged(str(error))
        session.exitstatus = session.exitstatus or int(self._findings.exit_code)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._findings is not None:
            terminalreporter.section("truegreen")
            terminalreporter.write(str(self._findings))
