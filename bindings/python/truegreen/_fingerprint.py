"""The content of the code, plus its variant."""

from collections.abc import Sequence
from typing import Self, Unpack

from ._cancel import Cancel, interruptible
from ._enums import Format
from ._ffi import Handle, create, decode, rendered, text, texts
from ._option_names import Options, StrPath
from ._options import native
from ._raw import lib


class Fingerprint(Handle):
    """Only verdicts at one fingerprint can conflict."""

    @classmethod
    def take(
        cls, command: Sequence[StrPath] = (), *, cancel: Cancel | None = None, **options: Unpack[Options]
    ) -> Self:
        """The fingerprints that `run(command)` would use. It runs no test."""
        words, given = texts(command), native(options)
        return cls(
            interruptible(
                lambda token: create(
                    "tg_fingerprint", lib.tg_fingerprint_take, words.data, words.count, given, token
                ),
                cancel,
            )
        )

    def of(self, package: str = "") -> str:
        """A Go package's own, in hex. Any other name gives the workspace's."""
        pointer = self._pointer
        return decode(lib.tg_fingerprint_of(pointer, text(package)))

    @property
    def tree(self) -> str:
        """The hash of the work tree alone."""
        pointer = self._pointer
        return decode(lib.tg_fingerprint_tree(pointer))

    def render(self, format: Format = Format.TEXT) -> str:
        """As text or JSON."""
        return rendered(lib.tg_fingerprint_render, self._pointer, format)
