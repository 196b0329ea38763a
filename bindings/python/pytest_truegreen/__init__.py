"""The pytest plugin. Without its flags it does nothing, and does not load the library."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("truegreen")
    group.addoption("--truegreen", action="store_true", help="record verdicts, and apply the quarantine")
    group.addoption(
        "--truegreen-option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set one of truegreen's options, as in variant=db=postgres",
    )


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
    if config.option.truegreen and not any(getattr(config.option, name, False) for name in only_lists):
        from .gating import register

        register(config)
