"""What every wrapper is written with: calls, text, handles and lazy lists."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar, overload

from ._errors import BY_STATUS, ArgumentError, Error
from ._option_names import StrPath
from ._raw import ffi, lib

T = TypeVar("T")
CData = Any
_BATCH = 1024


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls `function(*arguments, &error)`, without the GIL, and raises its error."""
    error = ffi.new("tg_error **")
    status = function(*arguments, error)
    if status != lib.TG_OK:
        owned = ffi.gc(error[0], lib.tg_error_free)
        message = ffi.string(lib.tg_error_message(owned)).decode(errors="replace")
        raise BY_STATUS.get(status, Error)(message or "out of memory")


def out(c_type: str) -> CData:
    """A place for a call to store a handle."""
    return ffi.new(f"{c_type} **")


def own(place: CData) -> CData:
    """The handle that a call stored. It is freed with its last reference, so never during a call."""
    name = ffi.typeof(place[0]).item.cname.removeprefix("struct ")
    return ffi.gc(place[0], getattr(lib, f"{name}_free"))


def create(c_type: str, function: Callable[..., int], *arguments: object) -> CData:
    """Calls `function(&handle, *arguments, &error)`."""
    place = out(c_type)
    call(function, place, *arguments)
    return own(place)


def obtain(c_type: str, function: Callable[..., int], *arguments: object) -> CData:
    """Calls `function(*arguments, &handle, &error)`."""
    place = out(c_type)
    call(function, *arguments, place)
    return own(place)


def text(value: StrPath | bytes) -> CData:
    """A tg_str, as an argument or a member. The bytes live as long as the result does."""
    data = value.encode(errors="surrogateescape") if isinstance(value, str) else os.fsencode(value)
    return (ffi.from_buffer(data), len(data))


class Array:
    """A batch of records, which keeps alive the text that they point to."""

    def __init__(self, c_type: str, records: Iterable[object]) -> None:
        self._records = list(records)
        self.count = len(self._records)
        self.data = ffi.new(f"{c_type}[]", self._records)
        self.stride = ffi.sizeof(c_type)


def texts(values: Iterable[StrPath]) -> Array:
    if isinstance(values, str):
        raise TypeError("expected a list of words, not one string")
    return Array("tg_str", map(text, values))


def decode(value: CData) -> str:
    """Bytes that are not UTF-8 survive a round trip, as they do in file names."""
    return str(ffi.unpack(value.data, value.size).decode(errors="surrogateescape")) if value.size else ""


def decode_all(values: CData, count: int) -> tuple[str, ...]:
    return tuple(decode(values[index]) for index in range(count))


def rendered(function: Callable[..., int], *arguments: object) -> str:
    owned = obtain("tg_text", function, *arguments)
    return decode(lib.tg_text_view(owned))


class Handle:
    """Owns one of the library's objects, until `close`, the end of a `with` block, or garbage collection."""

    def __init__(self, pointer: CData) -> None:
        self._owned: CData | None = pointer
        self._lock = threading.RLock()

    @property
    def _pointer(self) -> CData:
        pointer = self._owned
        if pointer is None:
            raise ArgumentError(f"this {type(self).__name__} is closed")
        return pointer

    @contextmanager
    def _exclusive(self) -> Iterator[CData]:
        """For handles that serve one thread at a time."""
        with self._lock:
            yield self._pointer

    def close(self) -> None:
        """Frees it. Any later use raises `ArgumentError`."""
        self._owned = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Records(Sequence[T]):
    """A list that stays in the library, and is read as it is used. It is valid until its owner is closed."""

    def __init__(
        self,
        owner: Handle,
        length: int,
        c_type: str,
        getter: Callable[..., int],
        convert: Callable[[CData, int], T],
        within: tuple[int, ...] = (),
    ) -> None:
        self._owner = owner
        self._length = length
        self._c_type = c_type
        self._getter = getter
        self._convert = convert
        self._within = within

    def _read(self, first: int, count: int) -> list[T]:
        pointer = self._owner._pointer
        batch = ffi.new(f"{self._c_type}[]", count)
        filled = self._getter(pointer, *self._within, first, batch, count, ffi.sizeof(self._c_type))
        return self._convert_batch(batch, range(first, first + filled))

    def _convert_batch(self, batch: CData, indexes: range) -> list[T]:
        return list(map(self._convert, batch, indexes))

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        for first in range(0, self._length, _BATCH):
            yield from self._read(first, min(_BATCH, self._length - first))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return [self[position] for position in range(self._length)[index]]
        return self._read(range(self._length)[index], 1)[0]

    def __repr__(self) -> str:
        return f"<{self._length} records>"


class OwnedRecords(Handle, Records[T]):
    """A handle that is itself a list."""

    def __init__(
        self,
        pointer: CData,
        length: int,
        c_type: str,
        getter: Callable[..., int],
        convert: Callable[[CData, int], T],
    ) -> None:
        Handle.__init__(self, pointer)
        Records.__init__(self, self, length, c_type, getter, convert)
