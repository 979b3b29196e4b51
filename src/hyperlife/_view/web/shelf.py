"""What each tab last showed, kept so that a reload can carry on from there."""

import secrets
import threading
from typing import NamedTuple

from .stage import Stage
from .workbench import Work

_MOST_CLOSED_TABS = 8


class Keepsake(NamedTuple):
    """It holds cells but no engine, and nothing changes it."""

    work: Work
    stage: Stage
    speed: int


class Shelf:
    """Shared by all sessions. A tab's ticket lasts as long as its socket, and a while after."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[str, Keepsake] = {}
        self._closed: list[str] = []

    def exchange(self, ticket: str | None) -> tuple[str, Keepsake | None]:
        """A new ticket, and what an old one stands for. A duplicated tab brings one still open."""
        with self._lock:
            keepsake = self._kept.get(ticket or "")
            if ticket in self._closed:
                self._closed.remove(ticket)
                del self._kept[ticket]
        return secrets.token_hex(16), keepsake

    def put(self, ticket: str, keepsake: Keepsake) -> None:
        with self._lock:
            self._kept[ticket] = keepsake

    def close(self, ticket: str) -> None:
        with self._lock:
            self._closed += [ticket] * (ticket in self._kept)
            if len(self._closed) > _MOST_CLOSED_TABS:
                del self._kept[self._closed.pop(0)]
