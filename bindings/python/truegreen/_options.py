"""Turns keyword arguments into the library's options."""

import os
from collections.abc import Iterable, Mapping
from datetime import timedelta

from ._ffi import CData, call, create, text
from ._raw import lib


def spellings(value: object) -> list[str]:
    """A value as the command line spells it: once, or once for each item."""
    if isinstance(value, bool):
        return [str(value).lower()]
    if isinstance(value, timedelta):
        return [f"{value // timedelta(milliseconds=1)}ms"]
    if isinstance(value, str | bytes | os.PathLike):
        return [os.fsdecode(value)]
    if isinstance(value, Mapping):
        return [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, Iterable):
        return [spelling for item in value for spelling in spellings(item)]
    return [] if value is None else [str(value)]


def native(options: Mapping[str, object]) -> CData:
    handle = create("tg_options", lib.tg_options_new)
    for name, value in options.items():
        for spelling in spellings(value):
            call(lib.tg_options_parse, handle, text(name.replace("_", "-")), text(spelling))
    return handle
