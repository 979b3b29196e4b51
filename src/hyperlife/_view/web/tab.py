"""What each of the page's requests does to a tab's universe, and to its view of it."""

import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

from ... import _formats
from ..._api.universe import Universe
from ..._base.arguments import parse_count
from ..._base.errors import BadValueError
from ..._base.text import printable
from ..._document import Document
from ..._drawing.colours import known_rule
from ..._drawing.look import Look
from ..._formats.builtins import BUILT_INS
from ..._rules import Rule
from ..._space import EDGES
from ..playback import SPEEDS
from . import Fields, Request, starts
from .editor import Editor, Selection, UndoHistory
from .frames import cube_of, pixel_of
from .saving import DOWNLOADS, Backups, download
from .selecting import Selector
from .viewport import VIEWS, Viewport

if TYPE_CHECKING:
    from .reversing import Reversal

_LARGEST_WINDOW = 4096
_LONGEST_NAME = 200
# These go on with the gesture before them.
_CONTINUING = ("drag", "cancel-gesture")
# These leave a replay or a search under way alone.
_LOOKING = ("speed", "resize", "view", "pan", "zoom", "fit", "follow", "open-layer")
_FOR_THE_COMMAND = re.compile(r"--[a-z]{2}|`hyperlife |\bload\(|`load`")


class SavedTab(NamedTuple):
    """What a reload carries on from. It holds cells but no engine, and nothing changes it."""

    history: UndoHistory
    viewport: Viewport
    speed: int
    copied: Document | None
    backup_key: str | None


def for_the_page(message: str) -> str:
    """Without the sentences that advise a user of the command or the library."""
    first, *others = re.split(r"(?<=\.) ", printable(message))
    return " ".join([first, *(each for each in others if not _FOR_THE_COMMAND.search(each))])


class Tab:
    def __init__(
        self,
        universe: Universe,
        saved: SavedTab | None,
        backups: Backups,
        say: Callable[[Fields, bytes], None],
    ) -> None:
        self.editor = Editor(universe)
        self._playback = self.editor.playback
        self._backups = backups
        self._say = say
        if saved:
            self.editor.resume(saved.history)
            self._playback.speed, self.viewport = saved.speed, saved.viewport.copy()
        else:
            self.viewport = Viewport(self._playback.present, self.editor.space)
        self._selector = Selector(self.editor, self.viewport)
        self.reversal: Reversal | None = None
        self._selector.copied = saved.copied if saved else None
        self.backup_key = (saved and saved.backup_key) or secrets.token_hex(8)

    def saved(self) -> SavedTab:
        history, speed, copied = self.editor.history(), self._playback.speed, self._selector.copied
        return SavedTab(history, self.viewport.copy(), speed, copied, self.backup_key)

    def track(self) -> None:
        self.viewport.track(self.editor.shown, self._playback.rows)

    def cancel_reversal(self) -> None:
        if self.reversal:
            self.reversal.cancel()
        self.reversal = None

    def finish_reversal(self) -> None:
        """Put the predecessor in the place of the selection or the board, or raise."""
        assert self.reversal
        editor, result, self.reversal = self.editor, self.reversal.result, None
        found, selection = result.result(), editor.selection
        editor.begin_gesture()
        if selection:
            rest = selection.others(editor.board)
            editor.change(found | rest, Selection(found.bounds or selection.box, found, rest))
        else:
            editor.change(found, None, is_earlier=True)
        self._notify(f"This is one predecessor{' of the selection by itself' * bool(selection)}.")

    def handle(self, action: str, request: Request) -> None:
        editor = self.editor
        if action not in _LOOKING:
            self.cancel_reversal()
        if action not in (*_LOOKING, "step", "back", "jump"):
            self._playback.abandon_replay()
        if action not in _CONTINUING and "fromX" not in request:
            editor.begin_gesture()
        self.viewport.is_held = action in ("draw", "grab", "drag")
        number = editor.provenance.number
        if action == "draw":
            self._draw(request)
        elif self._selector.handle(action, request):
            if action in ("copy", "cut") and (copied := self._selector.copied):
                self._say({"is": "copied"}, download(copied, "rle").content)
        elif self._change(action, request):
            if editor.provenance.number != number or action == "reset":
                self.viewport.begin(editor.shown, editor.space, self._playback.rows)
        elif not self._run(action, request):
            self.track()
            self._look(action, request)

    # These two are false for an action that is not of their kind.

    def _run(self, action: str, request: Request) -> bool:
        playback = self._playback
        if action in ("play", "step", "back", "jump", "reverse"):
            self.editor.put_down()
        match action:
            case "play":
                playback.play()
            case "pause":
                playback.pause()
            case "step" | "back":
                playback.jump(playback.later(1 if action == "step" else -1))
            case "jump":
                playback.jump(parse_count(request.text("to")))
            case "reverse":
                from .reversing import Reversal

                playback.pause()
                board, selection = self.editor.board, self.editor.selection
                target = selection.cells(board) if selection else board
                if not target:
                    raise BadValueError("There are no live cells to reverse.")
                self.reversal = Reversal(replace(playback.present, cells=target._cells))
            case "speed":
                playback.speed = SPEEDS[request.whole("notch", 0, len(SPEEDS) - 1)]
            case _:
                return False
        return True

    def _change(self, action: str, request: Request) -> bool:
        editor = self.editor
        if action in ("rule", "dimensions", "edges", "size"):
            editor.put_down()
        start = editor.drawing
        match action:
            case "undo":
                editor.undo()
            case "redo":
                editor.redo()
            case "cancel-gesture":
                editor.cancel_gesture()
            case "reset":
                editor.reset()
            case "name":
                editor.rename(" ".join(request.text("value").split())[:_LONGEST_NAME] or None)
            case "clear":
                editor.load(starts.cleared(start))
            case "soup":
                rule, dimensions = self._playback.universe.rule, editor.space.dimensions
                editor.load(
                    starts.soup(start, starts.soup_density(rule, dimensions)), is_built_in=True
                )
            case "classic":
                self._built_in(request)
            case "exhibit":
                editor.load(starts.exhibit(request.text("name", *starts.GALLERY)), is_built_in=True)
            case "paste" | "open":
                self._take(action, request)
            case "restore":
                self._restore(request)
            case "rule":
                self._adjust(starts.with_rule(start, request.text("value"), self._own_rules()))
            case "dimensions":
                self._adjust(starts.with_dimensions(start, request.text("value")))
            case "edges":
                self._adjust(starts.with_edges(start, request.text("value", *EDGES)))
            case "size":
                self._adjust(starts.with_size(start, request.text("value")))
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
                    self._choose_layer(axis, depth.chosen[axis] + request.whole("steps"))
            case "slide":
                if (axis := request.whole("axis", 2)) < len(depth.chosen):
                    offered = depth.offered[axis]
                    self._choose_layer(axis, offered[request.whole("notch", 0, len(offered) - 1)])
            case "open-layer":
                viewport.open_layer(*pixel_of(request, viewport))
            case "download":
                self._download(request)
            case _:
                request.text("do", "")

    def _choose_layer(self, axis: int, layer: int) -> None:
        """A piece that floats comes along."""
        before = self.viewport.depth.chosen[axis]
        self.viewport.choose_layer(axis, layer)
        if self.editor.selection and self.editor.selection.is_floating:
            self._selector.move(axis, self.viewport.depth.chosen[axis] - before)

    def _draw(self, request: Request) -> None:
        viewport, editor = self.viewport, self.editor
        most = self._playback.universe.rule.states - 1
        state = request.whole("state", 0, most) if "state" in request else 1
        if "fromX" not in request:
            editor.put_down()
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

    def _built_in(self, request: Request) -> None:
        """One of Life's runs under the settings that the user has chosen."""
        editor = self.editor
        found = _formats.read_named(request.text("name", *(each.name for each in BUILT_INS)))
        assert found
        if "adds" in request:
            self._add(found)
        elif editor.provenance.are_settings_chosen:
            editor.load(starts.pasted(editor.drawing, found, {}), is_built_in=True)
        else:
            editor.load(found, is_built_in=True)

    def _add(self, found: Document) -> None:
        self._selector.add(found)
        own, rule = found.rule, self._playback.universe.rule
        if own and str(own) != str(rule) and known_rule(str(own).partition(":")[0]) != rule:
            self._notify(
                f"That pattern is for {own}, and the rule here is {rule}.",
                "To open it by itself, choose Replace and load it.",
            )

    def _restore(self, request: Request) -> None:
        key = request.text("key", "", *(backup["key"] for backup in self._backups.earlier))
        start, present = self._backups.read(key)
        self.editor.load(start if start.generation != present.generation else present)
        if present.generation > start.generation:
            self._playback.edit(present)

    def _take(self, action: str, request: Request) -> None:
        """A pattern or a rule file, pasted or opened."""
        start = self.editor.drawing
        if rule := starts.rule_file(request.body):
            self._adjust(starts.with_rule(start, rule, {}))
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
        self._notify(*found.notices)
        if "adds" in request:
            self._add(found)
        else:
            is_built_in = starts.is_built_in(found.name)
            self.editor.load(
                starts.pasted(start, found, self._own_rules()), is_built_in=is_built_in
            )

    def _adjust(self, start: Document) -> None:
        self.editor.adjust(start)
        self._notify(*start.notices)

    def _notify(self, *notices: str) -> None:
        if notices:
            self._say({"is": "notice", "text": for_the_page(" ".join(notices))}, b"")

    def _own_rules(self) -> dict[str, Rule]:
        """The rules that this tab has run, by name: pasted rule files are among them."""
        versions = (*self.editor.undone, *self.editor.done)
        starts = (*(version.moment.starts[0] for version in versions), self._playback.start)
        return {str(start.rule): start.rule for start in starts if isinstance(start.rule, Rule)}

    def _download(self, request: Request) -> None:
        """A picture is of the view: its layers, its angle, or in 1-D its rows."""
        look = Look(slice=self.viewport.slice())
        if self.viewport.view == "cubes":
            angle = (
                (request.number("turn"), request.number("up", 0, 90)) if "up" in request else None
            )
            look = replace(look, style="cubes", angle=angle)
        suffix, past = request.text("as", *DOWNLOADS), self._playback.rows[:-1]
        name, content = download(self.editor.shown, suffix, look, past)
        self._say({"is": "file", "name": name}, content)
