"""The server's log. A thread writes it, so that games go on when nobody reads standard error."""

import io
import os
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from .._base.text import printable

_MOST_WAITING = 10_000  # lines
_PATIENCE_SECONDS = 1.0


class Log:
    def __init__(self) -> None:
        self._waiting: SimpleQueue[str | None] = SimpleQueue()
        self._dropped = 0
        self._writer = threading.Thread(target=self._write_all, daemon=True)
        self._writer.start()

    def __call__(self, *lines: str) -> None:
        if self._waiting.qsize() >= _MOST_WAITING:
            self._dropped += len(lines)
            return
        self._admit_loss()
        for line in lines:
            self._waiting.put(f"{printable(line)}\n")

    def close(self) -> None:
        """Wait for what is left, for as long as somebody is reading it."""
        self._admit_loss()
        self._waiting.put(None)
        left = None
        while self._writer.is_alive() and left != (left := self._waiting.qsize()):
            self._writer.join(_PATIENCE_SECONDS)

    def _admit_loss(self) -> None:
        if self._dropped:
            self._waiting.put(f"Lines dropped while nobody read this log: {self._dropped:,}\n")
            self._dropped = 0

    def _write_all(self) -> None:
        for line in iter(self._waiting.get, None):
            with suppress(OSError, ValueError, AttributeError):  # a lost log ends no game
                _write(line)


def _write(line: str) -> None:
    """Past the stream's buffer: blocked there, the thread would hold a lock that exit needs."""
    stream = sys.stderr
    if isinstance(stream, io.TextIOWrapper):
        with suppress(io.UnsupportedOperation):
            data = line.encode(stream.encoding, "backslashreplace")
            while data:
                data = data[os.write(stream.fileno(), data) :]
            return
    stream.write(line)
    stream.flush()
