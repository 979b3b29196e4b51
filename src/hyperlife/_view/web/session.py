"""One tab's thread: reads the page's requests, and sends frames as fast as it paints them."""

import json
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from time import perf_counter

from ..._api.universe import Universe
from ..._base.errors import HyperlifeError
from ..._document import Document
from ..playback import SPEEDS, notices_to
from . import Fields, Request
from .editor import MOST_EDITED
from .saving import Backups, spare_copy
from .starts import choices
from .tab import SavedTab, Tab, for_the_page

MOST_UPLOADED = 64 * 2**20
_FRAMES_IN_FLIGHT = 2
# While it jumps, a session works this many times as long as it draws.
_WORK_TO_DRAWING = 4
# A step back replays the run, which is not shown unless it takes longer than this.
_SECONDS_OF_AN_UNSEEN_REPLAY = 0.4
_SECONDS_BETWEEN_LOOKS = 0.05  # at whether a search has ended
_MOST_CLOSED_TABS = 8
# After a backup, the next waits this many times as long as it took: at rest, and while running.
_WAIT_TO_BACKUP, _WAIT_TO_BACKUP_RUNNING = 4, 200


class TabStore:
    """Shared by all sessions. A tab's ticket lasts as long as its socket, and a while after."""

    def __init__(self) -> None:
        self.backups = Backups()
        self._lock = threading.Lock()
        self._open: dict[str, SavedTab] = {}
        self._closed: dict[str, SavedTab] = {}

    def take(self, ticket: str) -> SavedTab | None:
        """A duplicated tab brings a ticket that is still open, and needs backups of its own."""
        with self._lock:
            if ticket in self._open:
                return self._open[ticket]._replace(backup_key=None)
            return self._closed.pop(ticket, None)

    def put(self, ticket: str, saved: SavedTab) -> None:
        with self._lock:
            self._open[ticket] = saved

    def close(self, ticket: str) -> None:
        with self._lock:
            self._closed[ticket] = self._open.pop(ticket)
            if len(self._closed) > _MOST_CLOSED_TABS:
                del self._closed[next(iter(self._closed))]


class Session:
    """Reads requests from `inbox` until None comes. It is made and run in one thread."""

    def __init__(
        self,
        universe: Universe,
        inbox: SimpleQueue[bytes | None],
        post: Callable[[bytes], None],
        store: TabStore,
        old_ticket: str,
    ) -> None:
        self._inbox, self._post, self._store = inbox, post, store
        self._ticket = secrets.token_hex(16)
        saved = store.take(old_ticket)
        self._tab = Tab(universe.copy(), saved, store.backups, self._say)
        self._playback = self._tab.editor.playback
        self._credit = _FRAMES_IN_FLIGHT
        self._handled = 0
        self._is_stale = False
        self._next_frame = 0.0
        # The start and the present as last backed up, when that ended, and how long it took.
        self._kept_start: Document | None = None
        self._kept_present: Document | None = None
        self._backup_ended = self._backup_seconds = 0.0
        self._has_backup_failed = False
        store.put(self._ticket, self._tab.saved())
        hello = {"ticket": self._ticket, "speeds": SPEEDS, "most": MOST_UPLOADED, **choices()}
        earlier = store.backups.earlier
        self._say({"is": "hello", "backups": earlier, "isResumed": saved is not None, **hello})

    def run(self) -> None:
        try:
            with notices_to(lambda text: self._say({"is": "working", "text": text})):
                self._serve()
            with self._reporting():
                self._tab.editor.flush_stroke()
                self._tab.cancel_reversal()
                self._playback.abandon_replay()
                self._playback.pause()
                self._send_frame()
                self._back_up()
        finally:
            self._store.close(self._ticket)

    def _say(self, header: Fields, body: bytes = b"") -> None:
        self._post(json.dumps(header, separators=(",", ":")).encode() + b"\n" + body)

    def _serve(self) -> None:
        while self._read_requests():
            with self._reporting():
                self._tab.editor.flush_stroke()
                if self._seconds_to_wait() == 0:
                    self._is_stale = True
                    self._playback.advance()
            if self._tab.reversal and self._tab.reversal.is_over:
                self._is_stale = True
                with self._reporting():
                    self._tab.finish_reversal()
            is_due = self._playback.goal is None or perf_counter() >= self._next_frame
            if self._is_stale and self._credit and is_due:
                with self._reporting():
                    self._send_frame()
            if self._seconds_to_backup() == 0:
                with self._reporting():
                    self._back_up()

    def _seconds_to_backup(self) -> float | None:
        """None if none is needed. A huge pattern is backed up only at the end."""
        playback, shown = self._playback, self._tab.viewport.document
        if shown is self._kept_present or playback.is_replaying or self._is_stale:
            return None
        if shown.cells.population > MOST_EDITED:
            return None
        is_running = playback.playing or playback.goal is not None
        wait = self._backup_seconds * (_WAIT_TO_BACKUP_RUNNING if is_running else _WAIT_TO_BACKUP)
        return max(0, self._backup_ended + wait - perf_counter())

    def _back_up(self) -> None:
        """Send the page what it shows as a file. Unless nothing has been done, keep it on disk."""
        began, editor = perf_counter(), self._tab.editor
        start, shown = self._playback.starts[-1], self._tab.viewport.document
        new_start = None if start is self._kept_start else start
        self._kept_present = shown
        name, content = spare_copy(shown)
        self._say({"is": "spare", "name": name}, content)
        if (editor.done or shown.generation != start.generation) and not self._has_backup_failed:
            try:
                self._store.backups.keep(self._tab.backup_key, new_start, shown)
                self._kept_start = start
            except HyperlifeError as error:
                self._has_backup_failed = True
                self._say({"is": "notice", "text": f"{error} So a new server cannot restore this."})
        self._backup_ended = perf_counter()
        self._backup_seconds = self._backup_ended - began

    def _seconds_to_wait(self) -> float | None:
        # A tab that is hidden stops painting, and so stops playing; but a jump goes on.
        is_held = not self._credit and self._playback.goal is None
        return None if is_held else self._playback.seconds_to_wait()

    def _read_requests(self) -> bool:
        """Wait until there is work, and do all that the page has asked. False once it has gone."""
        looks = _SECONDS_BETWEEN_LOOKS if self._tab.reversal else None
        waits = self._seconds_to_wait(), self._seconds_to_backup(), looks
        wait = min((each for each in waits if each is not None), default=None)
        while True:
            try:
                message = self._inbox.get(timeout=wait)
            except Empty:
                return True
            if message is None:
                return False
            with self._reporting():
                request = Request(message)
                with self._reporting(action := request.text("do")):
                    self._handle(action, request)
            wait = 0

    @contextmanager
    def _reporting(self, action: str | None = None) -> Iterator[None]:
        try:
            yield
        except (HyperlifeError, MemoryError) as error:
            text = str(error) if isinstance(error, HyperlifeError) else "Memory ran out."
            self._say({"is": "error", "text": for_the_page(text), "about": action})

    def _handle(self, action: str, request: Request) -> None:
        if action == "painted":
            self._credit = min(self._credit + 1, _FRAMES_IN_FLIGHT)
        elif action == "point":
            self._tab.point(request)
        else:
            self._handled += 1
            self._is_stale = True
            if action in ("play", "jump"):  # a run begins with no pause for a backup
                self._backup_ended = perf_counter()
            was_replaying = self._playback.is_replaying
            self._tab.handle(action, request)
            if self._playback.is_replaying and not was_replaying:
                self._next_frame = perf_counter() + _SECONDS_OF_AN_UNSEEN_REPLAY

    def _send_frame(self) -> None:
        started = perf_counter()
        self._is_stale = False
        header, body = self._tab.frame()
        self._store.put(self._ticket, self._tab.saved())
        self._say({"is": "frame", "handled": self._handled, **header}, body)
        self._credit -= 1
        self._next_frame = perf_counter() + _WORK_TO_DRAWING * (perf_counter() - started)
