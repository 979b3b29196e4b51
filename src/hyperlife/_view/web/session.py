"""One tab's universe: carries out the page's requests, and sends frames as fast as it paints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from queue import Empty, SimpleQueue
from time import perf_counter

from ... import _formats
from ..._base.errors import BadValueError, HyperlifeError
from ..._base.text import brief, digits, parse_count, printable
from ..._document import Document
from ..._drawing.images import write_image
from ..._drawing.look import Look
from ..._formats.builtins import CLASSICS
from ..._space import EDGES, Cell
from ..._universe import Universe, inside
from ..notices import notices_to
from ..playback import SPEEDS, Playback
from . import editing
from .fate import describe
from .messages import Header, Request, pack
from .stage import VIEWS, Stage

MOST_UPLOADED = 64 * 2**20
_FRAMES_IN_FLIGHT = 2
_LARGEST_WINDOW = 4096
# While it jumps, a session works this many times as long as it draws.
_WORK_TO_DRAWING = 4
_DOWNLOADS = ("rle", "txt", "mc", "hyperlife", "png", "svg")


class Session:
    """`submit` may be called from any thread; all else happens in the one that calls `run`."""

    def __init__(self, universe: Universe, post: Callable[[bytes], None]) -> None:
        self._first = universe
        self._post = post
        self._inbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._credit = _FRAMES_IN_FLIGHT
        self._handled = 0
        self._is_stale = False
        self._next_frame = 0.0
        self._pointer: Request | None = None
        self._strokes: dict[Cell, bool] = {}
        self._ink: bool | None = None

    def submit(self, message: bytes | None) -> None:
        """Queue a request, or None to stop."""
        self._inbox.put(message)

    def run(self) -> None:
        self._playback = Playback(self._first.copy())
        self._stage = Stage(self._playback.universe)
        classics = [{"name": c.name, "description": c.description} for c in CLASSICS]
        self._post(
            pack({"is": "hello", "classics": classics, "speeds": SPEEDS, "most": MOST_UPLOADED})
        )
        with notices_to(lambda text: self._post(pack({"is": "working", "text": text}))):
            self._serve()

    def _serve(self) -> None:
        while self._read_requests():
            with self._reporting():
                self._commit_strokes()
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
                self._handle(Request(message))
            wait = 0

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (HyperlifeError, MemoryError) as error:
            text = str(error) if isinstance(error, HyperlifeError) else "Memory ran out."
            self._post(pack({"is": "error", "text": printable(text)}))

    def _handle(self, request: Request) -> None:
        playback, stage = self._playback, self._stage
        action = request.text("do")
        if action == "painted":
            self._credit = min(self._credit + 1, _FRAMES_IN_FLIGHT)
            return
        if action == "point":
            self._pointer = request
            self._post(pack({"is": "cell", "cell": self._pointed_cell()}))
            return
        self._handled += 1
        self._is_stale = True
        if action != "draw":
            self._commit_strokes()
        match action:
            case "play":
                playback.play()
            case "pause":
                playback.pause()
            case "step":
                playback.step()
            case "back":
                playback.jump(max(playback.start.generation, playback.universe.generation - 1))
            case "jump":
                playback.jump(parse_count(request.text("to")))
            case "speed":
                playback.speed = SPEEDS[request.whole("notch", 0, len(SPEEDS) - 1)]
            case "draw":
                self._draw(request)
            case "download":
                self._download(request.text("as", *_DOWNLOADS))
            case _ if start := self._new_start(action, request):
                playback.load(start)
                stage.begin(playback.universe)
                for notice in start.notices:
                    self._post(pack({"is": "notice", "text": notice}))
            case _:
                self._look(action, request)

    def _new_start(self, action: str, request: Request) -> Document | None:
        start = self._playback.start
        match action:
            case "reset":
                return start
            case "clear":
                return editing.cleared(start)
            case "soup":
                return editing.soup(start)
            case "classic":
                return _formats.read_named(request.text("name", *(c.name for c in CLASSICS)))
            case "paste":
                text = request.body.decode(errors="replace")
                found = _formats.read_named(text) or _formats.read_text(text, "The pattern")
                return editing.pasted(start, found)
            case "open":
                # The name only labels messages and hints at the format: nothing is opened.
                name = printable(request.text("name")[-100:])
                found = _formats.read_stream(BytesIO(request.body), name)
                return editing.pasted(start, replace(found, name=found.name or name))
            case "rule":
                return editing.with_rule(start, request.text("value"))
            case "dimensions":
                return editing.with_dimensions(start, request.text("value"))
            case "edges":
                return editing.with_edges(start, request.text("value", *EDGES))
            case "size":
                return editing.with_size(start, request.text("value"))
        return None

    def _look(self, action: str, request: Request) -> None:
        stage = self._stage
        stage.track(self._playback.universe)
        match action:
            case "resize":
                stage.resize(
                    *(request.whole(side, 1, _LARGEST_WINDOW) for side in ("width", "height"))
                )
            case "view":
                stage.choose_view(request.text("value", *VIEWS))
            case "pan":
                stage.is_following = False
                stage.camera.pan(request.whole("x"), request.whole("y"))
            case "zoom":
                stage.is_following = False
                stage.magnify(request.number("octaves", -64, 64), *self._pixel(request))
            case "fit":
                stage.fit()
            case "follow":
                stage.is_following = not stage.is_following
                if stage.is_following:
                    stage.fit()
            case "layer":
                stage.move_layer(request.whole("axis"), request.whole("steps"))
            case "slide":
                stage.slide_layer(request.whole("axis"), request.whole("notch"))
            case "open-layer":
                stage.open_layer(*self._pixel(request))
            case _:
                request.text("do", "")

    def _pixel(self, request: Request) -> tuple[int, int]:
        """Where the pointer is. The keyboard's is in the middle of the chosen layer."""
        return (request.whole("x"), request.whole("y")) if "x" in request else self._stage.middle()

    def _draw(self, request: Request) -> None:
        """A stroke turns its first cell over, and makes the rest like it."""
        if self._stage.camera.zoom:
            raise BadValueError("Zoom in to draw.")
        x, y = self._pixel(request)
        if "fromX" in request:
            from_x, from_y = (
                request.whole(name, -_LARGEST_WINDOW, _LARGEST_WINDOW)
                for name in ("fromX", "fromY")
            )
        else:
            from_x, from_y, self._ink = x, y, None
        steps = min(_LARGEST_WINDOW, max(abs(x - from_x), abs(y - from_y), 1))
        for step in range(steps + 1):
            along = (from_x + (x - from_x) * step // steps, from_y + (y - from_y) * step // steps)
            if found := self._stage.cell_at(*along):
                cell = found[0]
                if self._ink is None:
                    self._ink = not self._strokes.get(cell, cell in self._playback.universe.pattern)
                self._strokes[cell] = self._ink

    def _commit_strokes(self) -> None:
        """Strokes are gathered and made all at once, because each edit starts a new engine."""
        strokes, self._strokes = self._strokes, {}
        if strokes:
            self._playback.edit(
                editing.painted(inside(self._playback.universe).document(), strokes)
            )

    def _download(self, suffix: str) -> None:
        document, stream = inside(self._playback.universe).document(), BytesIO()
        if suffix == "rle" and document.cells.dimensions > 2:
            suffix = "rle3" if document.size and document.cells.dimensions == 3 else "ndrle"
        name = f"generation-{brief(document.generation).replace(',', '')}.{suffix}"
        if suffix in ("png", "svg"):
            is_solid = self._stage.view == "cubes"
            look = Look(style="cubes" if is_solid else None, slice=self._stage.slice())
            write_image(document, stream, suffix, look)
        else:
            _formats.write_stream(document, stream, _formats.output_format(name, None, document))
        self._post(pack({"is": "file", "name": name}, stream.getvalue()))

    def _pointed_cell(self) -> Header | None:
        pointer, stage = self._pointer, self._stage
        if pointer is None or "away" in pointer:
            return None
        self._pointer = None  # until it has been found readable
        universe = self._playback.universe
        described: Header | None = None
        if stage.view == "cubes" and "z" in pointer:
            if cell := stage.cube_at(*map(pointer.whole, "xyz")):
                described = {**describe(universe, cell)}
        elif stage.view != "cubes" and (found := stage.cell_at(*self._pixel(pointer))):
            described = {**describe(universe, found[0]), "square": found[1]}
        self._pointer = pointer
        return described

    def _send_frame(self) -> None:
        started = perf_counter()
        self._is_stale = False
        self._stage.track(self._playback.universe)
        picture, body = self._stage.frame()
        header = {"is": "frame", "handled": self._handled, "cell": self._pointed_cell()}
        self._post(pack({**header, **picture, **_status(self._playback)}, body))
        self._credit -= 1
        self._next_frame = perf_counter() + _WORK_TO_DRAWING * (perf_counter() - started)


def _status(playback: Playback) -> Header:
    universe, history = playback.universe, playback.history
    first, span = history[0][0], max(1, history[-1][0] - history[0][0])
    peak = max(population for _, population in history)
    return {
        "name": printable(playback.start.name or "")[:200],
        "about": printable(" ".join(playback.start.comments[:2]))[:200],
        "generation": digits(universe.generation),
        "population": digits(universe.population),
        "dimensions": universe.dimensions,
        "rule": str(universe.rule),
        "edges": universe.edges,
        "board": "x".join(map(digits, universe.size or ())),
        "playing": playback.playing,
        "speed": playback.speed,
        "goal": None if playback.goal is None else brief(playback.goal),
        "chart": {
            "points": [
                (round((at - first) / span, 4), round(count / (peak or 1), 3))
                for at, count in history
            ],
            "first": brief(first),
            "last": brief(history[-1][0]),
            "peak": brief(peak),
        },
    }
