"""The standard streams, made safe to use however the command was started, and a progress bar."""

import errno
import io
import os
import sys
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING, TextIO

from .._base.text import brief

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_SHOWING = 0.5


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


class ProgressBar:
    """Shows "`label` N of `total`". Short work never draws it, nor imports Rich."""

    def __init__(self, label: str, total: int) -> None:
        self._label = label
        self._total = total
        self._bar: Progress | None = None
        self._on_terminal = sys.stderr.isatty()
        self._hidden_at = perf_counter()

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *error: object) -> None:
        self.hide()

    def update(self, done: int) -> None:
        if self._bar is None:
            if not self._on_terminal or perf_counter() < self._hidden_at + _SECONDS_BEFORE_SHOWING:
                return
            self._bar = _new_bar()
            self._bar.add_task("", total=1)
            self._bar.start()
        self._bar.update(
            self._bar.task_ids[0],
            completed=done / max(1, self._total),
            description=f"{self._label} {brief(done)} of {brief(self._total)}",
        )

    def hide(self) -> None:
        """Clear the bar, so that something else can be printed."""
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
        self._hidden_at = perf_counter()


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
