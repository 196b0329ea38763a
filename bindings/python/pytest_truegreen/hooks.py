"""The hooks that a conftest.py can implement."""

from collections.abc import Callable, Mapping

import pytest


@pytest.hookspec
def pytest_truegreen_domains() -> Mapping[str, Callable[[], Mapping[str, str]]] | None:
    """More domains for --truegreen-state: for each name, a function that gives the domain's items."""
