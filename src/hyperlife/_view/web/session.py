"""One tab's thread: reads the page's requests, and sends frames as fast as it paints them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from time import perf_counter

from ..._api.universe import Universe
from ..._base.errors import HyperlifeError
from ..._base.text import printable
from ..notices import notices_to
from ..playback import SPEEDS
from .frames import picture
from .gallery import choices
from .messages import Header, Request, pack
from .pointing import pointed
from .shelf import Shelf
from .status import status
from .tab import Tab

MOST_UPLOADED = 64 * 2**20
_FRAMES_IN_FLIGHT = 2
# While it jumps, a session works this many times as long as it draws.
_WORK_TO_DRAWING = 4
# A step back replays the run, which is not shown unless it takes longer than this.
_SECONDS_OF_AN_UNSEEN_REPLAY = 0.4


class Session:
    """`submit` may be called from any thread; all else happens in the one that calls `run`."""

    def __init__(
        self, universe: Universe, post: Callable[[bytes], None], shelf: Shelf, ticket: str | None
    ) -> None:
        self._first = universe
        self._post = post
        self._shelf = shelf
        self._ticket, self._keepsake = shelf.exchange(ticket)
        self._inbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._credit = _FRAMES_IN_FLIGHT
        self._handled = 0
        self._is_stale = False
        self._next_frame = 0.0
        self._pointer: Request | None = None

    def submit(self, message: bytes | None) -> None:
        """Queue a request, or None to stop."""
        self._inbox.put(message)

    def run(self) -> None:
        self._tab, self._keepsake = Tab(self._first.copy(), self._keepsake, self._say), None
        self._playback = self._tab.bench.playback
        try:
            self._shelf.put(self._ticket, self._tab.keepsake())
            hello = {"ticket": self._ticket, "speeds": SPEEDS, "most": MOST_UPLOADED, **choices()}
            self._say({"is": "hello", **hello})
            with notices_to(lambda text: self._say({"is": "working", "text": text})):
                self._serve()
        finally:
            self._shelf.close(self._ticket)

    def _say(self, header: Header, body: bytes = b"") -> None:
        self._post(pack(header, body))

    def _serve(self) -> None:
        while self._read_requests():
            with self._reporting():
                self._tab.bench.dry()
                if self._seconds_to_wait() == 0:
                    self._is_stale = True
                    self._playback.advance()
            is_due = self._playback.goal is None or perf_counter() >= self._next_frame
            if self._is_stale and self._credit and is_due:
                with self._reporting():
                    self._send_frame()

    def _seconds_to_wait(self) -> float | None:
        # A tab that is hidden stops painting, and so stops playing; but a jump goes on.
        is_held = not self._credit and self._playback.goal is None
        return None if is_held else self._playback.seconds_to_wait()

    def _read_requests(self) -> bool:
        """Wait until there is work, and do all that the page has asked. False once it has gone."""
        wait = self._seconds_to_wait()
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
            self._say({"is": "error", "text": printable(text), "about": action})

    def _handle(self, action: str, request: Request) -> None:
        if action == "painted":
            self._credit = min(self._credit + 1, _FRAMES_IN_FLIGHT)
        elif action == "point":
            self._pointer = request
            self._say({"is": "cell", "cell": self._pointed()})
        else:
            self._handled += 1
            self._is_stale = True
            was_replaying = self._playback.is_replaying
            self._tab.handle(action, request)
            if self._playback.is_replaying and not was_replaying:
                self._next_frame = perf_counter() + _SECONDS_OF_AN_UNSEEN_REPLAY

    def _pointed(self) -> Header | None:
        pointer, self._pointer = self._pointer, None  # until it has been found readable
        if pointer is None:
            return None
        described = pointed(pointer, self._tab.stage, self._playback.universe)
        self._pointer = pointer
        return described

    def _send_frame(self) -> None:
        started = perf_counter()
        self._is_stale = False
        self._tab.stage.track(self._playback.present)
        header, body = picture(self._tab.stage, self._playback.universe.rule)
        header.update(status(self._tab.bench), handled=self._handled, cell=self._pointed())
        self._shelf.put(self._ticket, self._tab.keepsake())
        self._say({"is": "frame", **header}, body)
        self._credit -= 1
        self._next_frame = perf_counter() + _WORK_TO_DRAWING * (perf_counter() - started)
