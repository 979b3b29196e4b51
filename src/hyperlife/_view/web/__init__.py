"""The page behind `hyperlife view`, and the messages on its socket.

Each tab has a WebSocket, and behind it a `Session` with a thread and a universe of its own. The
session does all the arithmetic; the page sends gestures in pixels and paints what comes back.

A message, either way, is one line of JSON and then any bytes. A number that may be large travels
as a string, because JavaScript rounds past 2^53.
"""

import json
from typing import Any

from ..._base.errors import BadValueError

Fields = dict[str, Any]

UNREADABLE = "The server could not read what the page sent."
_FARTHEST = 10**6


class Request:
    """A message from the page, with each field checked as it is read."""

    def __init__(self, message: bytes) -> None:
        line, _, self.body = message.partition(b"\n")
        try:
            self._fields = json.loads(line)
        except (ValueError, RecursionError):
            raise BadValueError(UNREADABLE) from None
        if not isinstance(self._fields, dict):
            raise BadValueError(UNREADABLE)

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def text(self, name: str, *choices: str) -> str:
        value = self._fields.get(name)
        if not isinstance(value, str) or (choices and value not in choices):
            raise BadValueError(UNREADABLE)
        return value

    def number(self, name: str, least: float = -_FARTHEST, most: float = _FARTHEST) -> float:
        value = self._fields.get(name)
        if not isinstance(value, int | float) or value != value:
            raise BadValueError(UNREADABLE)
        return min(max(value, least), most)

    def whole(self, name: str, least: int = -_FARTHEST, most: int = _FARTHEST) -> int:
        return int(self.number(name, least, most))

    def place(self) -> tuple[int, ...]:
        """A pixel's x and y, a cube's x, y and z, or from the keyboard nothing."""
        count = 3 if "z" in self else 2 if "x" in self else 0
        return tuple(map(self.whole, "xyz"[:count]))
