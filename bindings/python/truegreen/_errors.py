"""One exception for each status of the library."""

from ._enums import Status


class Error(Exception):
    """A call failed. A violation that a check finds is not an error: see `Findings.require`."""

    status = Status.INTERNAL


class ArgumentError(Error, ValueError):
    """An unknown option, a value out of range, or a handle that was closed."""

    status = Status.ARGUMENT


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""

    status = Status.MEMORY


class NotFoundError(Error, FileNotFoundError):
    """There is no such file or program."""

    status = Status.NOT_FOUND


class InputOutputError(Error, OSError):
    """A file or a child process failed."""

    status = Status.IO


class FormatError(Error, ValueError):
    """Input does not parse, or is of an unknown version."""

    status = Status.FORMAT


class LimitError(Error):
    """Input is past a documented limit."""

    status = Status.LIMIT


class CancelledError(Error):
    """The call's `Cancel` was used."""

    status = Status.CANCELLED


class UnsupportedError(Error, NotImplementedError):
    """This build of the library lacks the feature."""

    status = Status.UNSUPPORTED


BY_STATUS: dict[int, type[Error]] = {kind.status: kind for kind in Error.__subclasses__()}
