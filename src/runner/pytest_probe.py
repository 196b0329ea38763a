"""A pytest plugin that reports each step of a session to truegreen, and carries out its reruns.

It only observes and selects. Identities, fingerprints and verdicts are the library's work.
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shutil
import sys
import sysconfig
import time
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

# Groups of options that change how a session is shown, selected or spread, but not what a test does.
_INERT_GROUPS = {
    "collect",
    "cov",
    "debugconfig",
    "general",
    "logging",
    "pytest-randomly",
    "pytest-warnings",
    "rerunfailures",
    "terminal reporting",
    "truegreen",
    "xdist",
}
_OPTIONS_THAT_MATTER = (
    "assertmode",
    "deselect",
    "importmode",
    "keyword",
    "markexpr",
    "noconftest",
    "override_ini",
    "pythonwarnings",
    "runxfail",
)
_REPORT_OPTIONS = ("xmlpath", "htmlpath", "log_file", "report_log", "json_report_file", "allure_report_dir")
_COVERAGE_FILES = {"xml": "coverage.xml", "html": "htmlcov", "json": "coverage.json", "lcov": "coverage.lcov"}


def _variant(config: pytest.Config) -> dict[str, str]:
    parser = config._parser
    groups = [parser._anonymous, *(group for group in parser._groups if group.name not in _INERT_GROUPS)]
    names = {option.dest for group in groups for option in group.options if _is_changed(config, option)}
    names.update(name for name in _OPTIONS_THAT_MATTER if getattr(config.option, name, None))
    values = {name: getattr(config.option, name) for name in names}
    values["configuration"] = str(config.inipath or "")
    # The library leaves parameters out of a selection, because they can be random. Those asked for are not.
    values["parameters"] = [argument.partition("::")[2] for argument in config.args if "[" in argument]
    variant = {f"pytest {name}": _digest(value, config) for name, value in values.items() if value}
    variant["python"] = (
        f"{platform.python_implementation()} {platform.python_version()} -O{sys.flags.optimize}"
    )
    return variant


def _digest(value: object, config: pytest.Config) -> str:
    """An option can hold a password, and `fingerprint --explain` shows the variant."""
    text = json.dumps(value, default=lambda item: type(item).__name__).replace(str(config.rootpath), ".")
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _is_changed(config: pytest.Config, option: Any) -> bool:
    value = getattr(config.option, option.dest, None)
    return bool(value) and value != option.attrs().get("default") and option.dest not in _REPORT_OPTIONS


def _import_path() -> list[str]:
    standard = {sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED")}
    directories = (os.path.abspath(entry) for entry in sys.path)
    return [
        path for path in directories if path not in standard and not os.path.isfile(f"{path}/{_PLAN_NAME}")
    ]


def _outputs(config: pytest.Config) -> list[str]:
    files = [getattr(config.option, name, None) for name in _REPORT_OPTIONS]
    coverage = getattr(config.option, "cov_report", None) or {}
    files += [coverage[kind] or default for kind, default in _COVERAGE_FILES.items() if kind in coverage]
    return [os.path.abspath(os.path.expanduser(file)) for file in files if file]


class Recorder:
    """Writes events as they happen, so that a crash loses none."""

    def __init__(self, config: pytest.Config, events: Path) -> None:
        self._config = config
        self._descriptor = os.open(events, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._write(
            "session",
            version=1,
            time=time.time(),
            variant=_variant(config),
            path=_import_path(),
            outputs=_outputs(config),
        )

    def _write(self, event: str, **fields: object) -> None:
        # Lone surrogates become escapes that any JSON parser accepts.
        line = json.dumps({"truegreen-pytest": event, **fields}, ensure_ascii=False) + "\n"
        os.write(self._descriptor, line.encode("utf-8", "replace"))

    def _selected(self, ids: Sequence[str], *, distributed: bool) -> None:
        seed = getattr(self._config.option, "randomly_seed", None)
        self._write(
            "selected", ids=list(ids), distributed=distributed, seed="" if seed is None else str(seed)
        )

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._write("collect", id=report.nodeid, outcome=report.outcome, detail=report.longreprtext)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected([item.nodeid for item in session.items], distributed=False)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._selected(ids, distributed=True)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._write("start", id=nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # A plugin that keeps an excused failure from failing the session marks the report.
        outcome = "failed" if getattr(report, "truegreen_excused", False) else report.outcome
        detail = report.longreprtext if outcome not in ("passed", "skipped") else ""
        self._write(
            "phase",
            id=report.nodeid,
            when=report.when,
            outcome=outcome,
            seconds=report.duration,
            detail=detail,
        )

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._write("finish", id=nodeid)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        option = self._config.option
        failures = session.testsfailed
        stopped = bool(failures) and (
            0 < (option.maxfail or 0) <= failures or getattr(option, "stepwise", False)
        )
        self._write("end", status=int(exitstatus), stopped_at_failure=stopped)

    def pytest_unconfigure(self) -> None:
        os.close(self._descriptor)


# The rest is for `truegreen run`, which puts a plan beside this file.
_PLAN_NAME = "truegreen-plan.json"


def _plan() -> dict[str, Any]:
    plan: dict[str, Any] = json.loads(Path(__file__).with_name(_PLAN_NAME).read_text(encoding="utf-8"))
    return plan


def _prepare_rerun(option: Any) -> None:
    """Runs to the end, whatever an earlier session left in the cache, and overwrites no report."""
    for name in ("lf", "failedfirst", "newfirst", "stepwise", "stepwise_skip", "cacheclear", "json_report"):
        setattr(option, name, False)
    for name in _REPORT_OPTIONS:
        setattr(option, name, None)
    option.log_file = os.devnull
    option.maxfail = 0
    option.cov_report = {"term": None}


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    # pytest-cov reads its options here, before pytest_configure.
    option = early_config.known_args_namespace
    if _plan()["rerun"]:
        _prepare_rerun(option)
        if getattr(option, "cov_append", False) and os.path.isfile(".coverage"):
            shutil.copy(".coverage", os.environ["COVERAGE_FILE"])
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    plan = _plan()
    if plan["rerun"]:
        _prepare_rerun(config.option)
        if plan["seed"]:
            config.option.randomly_seed = int(plan["seed"])
    # Under `truegreen run`, the plugin would judge the same session a second time.
    config.option.truegreen = False
    yield


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(config, Path(_plan()["events"])))


def _function(nodeid: str) -> str:
    path, separator, rest = nodeid.partition("::")
    return path + separator + rest.partition("[")[0]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> Generator[None, None, None]:
    yield
    plan = _plan()
    if not plan["rerun"]:
        return
    position = {nodeid: index for index, nodeid in enumerate(plan["order"])}
    # Where an id has vanished its parameters are random, and new ones take its place.
    collected = {item.nodeid for item in items}
    vacant = {_function(nodeid): index for nodeid, index in position.items() if nodeid not in collected}
    places = {
        item.nodeid: position.get(item.nodeid, vacant.get(_function(item.nodeid), -1)) for item in items
    }
    items[:] = sorted(
        (item for item in items if places[item.nodeid] >= 0), key=lambda item: places[item.nodeid]
    )
    skipped = set(plan["skip"])
    for item in items:
        if item.nodeid in skipped:
            item.add_marker(pytest.mark.skip(reason="quarantined"), append=False)
