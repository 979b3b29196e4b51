"""The standard streams, made safe to use however the command was started."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TextIO


def prepare() -> None:
    """Afterwards all three exist, any text can be printed, and a remark never fails."""
    # A closed stream gets a descriptor, or the next file opened would take its number. Input and
    # output are opened the wrong way round, so that using them is still an error.
    sys.stdin = sys.stdin or _stand_in(0, os.O_WRONLY, "r")
    sys.stdout = sys.stdout or _stand_in(1, os.O_RDONLY, "w")
    errors = sys.stderr or _stand_in(2, os.O_WRONLY, "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if isinstance(errors, io.TextIOWrapper):
        sys.stderr = _ErrorStream(errors)


def discard(stream: TextIO) -> None:
    """Send the rest of a stream nowhere. Python would try again on its way out, and complain."""
    _open_nothing(stream.fileno(), os.O_WRONLY)


def discard_if_stuck(stream: TextIO) -> None:
    """Discard a pipe that has filled up with nobody reading, where a last remark would block."""
    if sys.platform != "win32":
        from select import select

        with suppress(OSError, ValueError):
            if not select([], [stream], [], 0.5)[1]:
                discard(stream)


def reader_has_left(error: OSError) -> bool:
    """Whether a write failed because its pipe was closed, as `head` does when it has enough."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


class _ErrorStream(io.TextIOWrapper):
    """Standard error. Losing it, to a closed terminal or a full disk, must not stop the work."""

    def __init__(self, original: io.TextIOWrapper) -> None:
        super().__init__(
            original.buffer,
            original.encoding,
            "backslashreplace",
            line_buffering=True,
            write_through=original.write_through,
        )
        self._original = original  # which would close the buffer if it were collected

    def write(self, text: str, /) -> int:
        try:
            return super().write(text)
        except OSError:
            discard(self)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError:
            discard(self)


def _stand_in(descriptor: int, flags: int, mode: str) -> TextIO:
    _open_nothing(descriptor, flags)
    return io.TextIOWrapper(open(descriptor, mode + "b", closefd=False), "utf-8")


def _open_nothing(descriptor: int, flags: int) -> None:
    opened = os.open(os.devnull, flags)
    if opened != descriptor:
        os.dup2(opened, descriptor)
        os.close(opened)
    os.set_inheritable(descriptor, True)
