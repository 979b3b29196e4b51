"""What each of the page's requests does to a tab's universe, and to its view of it."""

from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple

from ... import _formats
from ..._api.universe import Universe
from ..._base.errors import BadValueError
from ..._base.text import brief, parse_count, printable
from ..._document import Document
from ..._drawing.images import write_image
from ..._drawing.look import Look
from ..._formats.builtins import BUILT_INS
from ..._rules import Rule
from ..._space import EDGES
from ..playback import SPEEDS
from . import editing, gallery
from .editor import Editor, UndoHistory
from .messages import Fields, Request
from .pointing import cube_of, pixel_of
from .viewport import VIEWS, Viewport

_LARGEST_WINDOW = 4096
_DOWNLOADS = ("rle", "txt", "mc", "hyperlife", "png", "svg")


class SavedTab(NamedTuple):
    """What a reload carries on from. It holds cells but no engine, and nothing changes it."""

    history: UndoHistory
    viewport: Viewport
    speed: int


class Tab:
    def __init__(
        self, universe: Universe, saved: SavedTab | None, say: Callable[[Fields, bytes], None]
    ) -> None:
        self.editor = Editor(universe)
        self._playback = self.editor.playback
        self._say = say
        if saved:
            self.editor.resume(saved.history)
            self._playback.speed, self.viewport = saved.speed, saved.viewport.copy()
        else:
            self.viewport = Viewport(self._playback.present, self.editor.space)

    def saved(self) -> SavedTab:
        return SavedTab(self.editor.history(), self.viewport.copy(), self._playback.speed)

    def handle(self, action: str, request: Request) -> None:
        if action == "draw":
            self._draw(request)
            return
        self.editor.flush_stroke()
        pattern = self.editor.pattern
        if self._change(action, request):
            if self.editor.pattern != pattern or action == "reset":
                self.viewport.begin(self._playback.present, self.editor.space)
        elif not self._run(action, request):
            self.viewport.track(self._playback.present)
            self._look(action, request)

    # These two are false for an action that is not of their kind.

    def _run(self, action: str, request: Request) -> bool:
        playback = self._playback
        match action:
            case "play":
                playback.play()
            case "pause":
                playback.pause()
            case "step" | "back":
                self.editor.jump(playback.later(1 if action == "step" else -1))
            case "jump":
                self.editor.jump(parse_count(request.text("to")))
            case "speed":
                playback.speed = SPEEDS[request.whole("notch", 0, len(SPEEDS) - 1)]
            case _:
                return False
        return True

    def _change(self, action: str, request: Request) -> bool:
        editor, start = self.editor, self._playback.start
        match action:
            case "undo":
                editor.undo()
            case "redo":
                editor.redo()
            case "erase-stroke":
                editor.erase_stroke()
            case "reset":
                editor.reset()
            case "clear":
                editor.load(editing.cleared(start))
            case "soup":
                density = gallery.soup_density(
                    self._playback.universe.rule, editor.space.dimensions
                )
                editor.load(editing.soup(start, density))
            case "classic":
                name = request.text("name", *(classic.name for classic in BUILT_INS))
                editor.load(_formats.read_named(name) or start)
            case "exhibit":
                editor.load(gallery.start(request.text("name", *gallery.NAMES)))
            case "paste" | "open":
                self._take(action, request)
            case "rule":
                self._adjust(editing.with_rule(start, request.text("value"), self._own_rules()))
            case "dimensions":
                self._adjust(editing.with_dimensions(start, request.text("value")))
            case "edges":
                self._adjust(editing.with_edges(start, request.text("value", *EDGES)))
            case "size":
                self._adjust(editing.with_size(start, request.text("value")))
            case _:
                return False
        return True

    def _look(self, action: str, request: Request) -> None:
        viewport, depth = self.viewport, self.viewport.depth
        match action:
            case "resize":
                viewport.resize(
                    *(request.whole(side, 1, _LARGEST_WINDOW) for side in ("width", "height"))
                )
            case "view":
                viewport.choose_view(request.text("value", *VIEWS))
            case "pan":
                viewport.is_following = False
                viewport.camera.pan(request.whole("x"), request.whole("y"))
            case "zoom":
                viewport.is_following = False
                viewport.magnify(request.number("octaves", -64, 64), *pixel_of(request, viewport))
            case "fit":
                viewport.fit()
            case "follow":
                viewport.is_following = not viewport.is_following
                if viewport.is_following:
                    viewport.fit()
            case "layer":
                if (axis := request.whole("axis", 2)) < len(depth.chosen):
                    viewport.choose_layer(axis, depth.chosen[axis] + request.whole("steps"))
            case "slide":
                if (axis := request.whole("axis", 2)) < len(depth.chosen):
                    offered = depth.offered[axis]
                    viewport.choose_layer(
                        axis, offered[request.whole("notch", 0, len(offered) - 1)]
                    )
            case "open-layer":
                viewport.open_layer(*pixel_of(request, viewport))
            case "download":
                self._download(request.text("as", *_DOWNLOADS))
            case _:
                request.text("do", "")

    def _draw(self, request: Request) -> None:
        viewport, editor = self.viewport, self.editor
        most = self._playback.universe.rule.states - 1
        state = request.whole("state", 0, most) if "state" in request else 1
        if "fromX" not in request:
            editor.begin_stroke()
        if viewport.view == "cubes":
            if not (cell := viewport.cube_at(cube_of(request, viewport))):
                raise BadValueError("Each cube stands for several cells. Draw in One layer.")
            editor.stroke(cell, state)
            return
        if not viewport.can_draw:
            raise BadValueError("Zoom in to draw.")
        from_x, from_y = x, y = pixel_of(request, viewport)
        if "fromX" in request:
            from_x, from_y = (
                request.whole(name, -_LARGEST_WINDOW, _LARGEST_WINDOW)
                for name in ("fromX", "fromY")
            )
        steps = min(_LARGEST_WINDOW, max(abs(x - from_x), abs(y - from_y), 1))
        for step in range(steps + 1):
            along = (from_x + (x - from_x) * step // steps, from_y + (y - from_y) * step // steps)
            if cell := viewport.cell_at(*along):
                editor.stroke(cell, state)

    def _take(self, action: str, request: Request) -> None:
        """A pattern or a rule file, pasted or opened."""
        start = self._playback.start
        if rule := editing.rule_file(request.body):
            self._adjust(editing.with_rule(start, rule, {}))
            self._notify(f"The rule is now {self._playback.universe.rule}.")
            return
        if action == "paste":
            text = request.body.decode(errors="replace")
            found = _formats.read_named(text) or _formats.read_text(text, "The pattern")
        else:
            # The name only labels messages and hints at the format: nothing is opened.
            name = printable(request.text("name")[-100:])
            found = _formats.read_stream(BytesIO(request.body), name)
            found = replace(found, name=found.name or name)
        self.editor.load(editing.pasted(start, found, self._own_rules()))
        self._notify(*found.notices)

    def _adjust(self, start: Document) -> None:
        self.editor.adjust(start)
        self._notify(*start.notices)

    def _notify(self, *notices: str) -> None:
        if notices:
            self._say({"is": "notice", "text": printable(" ".join(notices))}, b"")

    def _own_rules(self) -> dict[str, Rule]:
        """The rules that this tab has run, by name: pasted rule files are among them."""
        versions = (*self.editor.undone, *self.editor.done)
        starts = (*(version.moment.starts[0] for version in versions), self._playback.start)
        return {str(start.rule): start.rule for start in starts if isinstance(start.rule, Rule)}

    def _download(self, suffix: str) -> None:
        document, stream = self._playback.present, BytesIO()
        if suffix == "rle" and document.cells.dimensions > 2:
            suffix = "rle3" if document.size and document.cells.dimensions == 3 else "ndrle"
        name = f"generation-{brief(document.generation).replace(',', '')}.{suffix}"
        if suffix in ("png", "svg"):
            is_solid = self.viewport.view == "cubes"
            look = Look(style="cubes" if is_solid else None, slice=self.viewport.slice())
            write_image(document, stream, suffix, look)
        else:
            _formats.write_stream(document, stream, _formats.output_format(name, None, document))
        self._say({"is": "file", "name": name}, stream.getvalue())
