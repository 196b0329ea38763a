"""Stopping long calls, from another thread or with Ctrl-C."""

import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from ._ffi import CData, Handle, create
from ._raw import lib

T = TypeVar("T")


class Cancel(Handle):
    """Stops the calls that are given it, and shows their progress. Any thread may use it."""

    def __init__(self) -> None:
        super().__init__(create("tg_cancel", lib.tg_cancel_new))

    def request(self, signal_number: int = signal.SIGTERM) -> None:
        """Running children receive the signal. A second request kills them."""
        lib.tg_cancel_request(self._pointer, signal_number)

    @property
    def progress(self) -> int:
        """The bytes that have been read so far."""
        return int(lib.tg_cancel_progress(self._pointer))


def interruptible(work: Callable[[CData], T], cancel: Cancel | None) -> T:
    """Calls `work(token)`. Signal handlers run only in the main thread, so that one just waits."""
    token = (cancel or Cancel())._pointer
    if threading.current_thread() is not threading.main_thread():
        return work(token)
    result: Future[T] = Future()

    def work_for_result() -> None:
        try:
            result.set_result(work(token))
        except BaseException as error:
            result.set_exception(error)

    interruption = None
    threading.Thread(target=work_for_result, name="truegreen").start()
    while not result.done():
        try:
            wait([result], timeout=0.1)
        except BaseException as error:
            interruption = error
            lib.tg_cancel_request(token, signal.SIGINT)
    if interruption is not None:
        raise interruption
    return result.result()
