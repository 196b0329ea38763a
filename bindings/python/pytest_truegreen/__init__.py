"""The pytest plugin. Without its flags it does nothing, and does not load the library."""

import pytest

from . import hooks


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("truegreen")
    group.addoption("--truegreen", action="store_true", help="record verdicts, and apply the quarantine")
    group.addoption(
        "--truegreen-state", action="store_true", help="fail tests that leave the machine changed"
    )
    parser.addini(
        "truegreen_modifies_marker",
        "the marker by which a test declares what it modifies",
        default="modifies",
    )
    group.addoption(
        "--truegreen-option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set one of truegreen's options, as in variant=db=postgres",
    )


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks)


def pytest_configure(config: pytest.Config) -> None:
    only_lists = (
        "collectonly",
        "help",
        "markers",
        "setuponly",
        "setupplan",
        "show_fixtures_per_test",
        "showfixtures",
    )
    marker = config.getini("truegreen_modifies_marker")
    config.addinivalue_line(
        "markers", f"{marker}(*patterns, reason): what the test changes on the machine, and undoes"
    )
    if any(getattr(config.option, name, False) for name in only_lists):
        return
    if config.option.truegreen:
        from . import gating

        gating.register(config)
    if config.option.truegreen_state:
        from . import state

        state.register(config)
