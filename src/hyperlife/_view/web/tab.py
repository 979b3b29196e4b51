"""What each of the page's requests does to a tab's universe, and to its view of it."""

import re
import secrets
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from io import BytesIO
from operator import sub
from typing import NamedTuple

from ..._api.pattern import Pattern
from ..._api.universe import Universe
from ..._base.arguments import parse_count
from ..._base.errors import BadValueError
from ..._base.text import printable
from ..._base.threads import BackgroundWork
from ..._document import Document
from ..._drawing.colours import known_rule
from ..._drawing.look import Look
from ..._formats.reading import read_named, read_stream, read_text
from ..._rules import Rule
from ..._space import EDGES, Box, Cell, box_at, corner, hull
from ..playback import SPEEDS
from . import UNREADABLE, Fields, Request, starts
from .editor import OPEN_IT_ALONE, Editor, Selection, Version, editable
from .frames import picture, pointed, status
from .saving import DOWNLOADS, Backups, download, written
from .viewport import VIEWS, Viewport

_LARGEST_WINDOW = 4096
_LONGEST_NAME = 200
# These go on with the gesture before them.
_CONTINUING = ("drag", "cancel-gesture")
# These leave a replay or a search under way alone.
_LOOKING = ("speed", "resize", "view", "pan", "zoom", "fit", "follow", "open-layer")
_SETTINGS = ("rule", "dimensions", "edges", "size")
# These first make a floating piece part of the board.
_PLACING = ("play", "step", "back", "jump", "reverse", "select-all", "place", *_SETTINGS)
_NEEDING_A_SELECTION = ("cut", "delete", "keep", "stamp", "move", "turn", "flip", "stretch", "span")
_FOR_THE_COMMAND = re.compile(r"--[a-z]{2}|`hyperlife |\bload\(|`load`")


class SavedTab(NamedTuple):
    """What a reload carries on from. It holds cells but no engine, and nothing changes it."""

    version: Version
    done: tuple[Version, ...]
    undone: tuple[Version, ...]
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
        self, universe: Universe, saved: SavedTab | None, backups: Backups, say: Callable[..., None]
    ) -> None:
        self.editor = editor = Editor(universe)
        self._playback, self._backups, self._say = editor.playback, backups, say
        if saved:
            editor.resume(saved.version, saved.done, saved.undone)
            editor.playback.speed, editor.copied = saved.speed, saved.copied
        self.viewport = copy(saved.viewport) if saved else Viewport(editor.shown)
        self.backup_key = (saved and saved.backup_key) or secrets.token_hex(8)
        self.reversal: BackgroundWork[Pattern] | None = None
        self._pointer: tuple[int, ...] | None = None
        # Where the drag in hand began, and the selection that it moves, if it is not marking one.
        self._anchor: Cell | None = None
        self._held: Selection | None = None

    def saved(self) -> SavedTab:
        editor, viewport, speed = self.editor, copy(self.viewport), self._playback.speed
        history = editor.version(), editor.done, editor.undone
        return SavedTab(*history, viewport, speed, editor.copied, self.backup_key)

    def frame(self) -> tuple[Fields, bytes]:
        self.viewport.track(self.editor.shown, self._playback.rows)
        header, body = picture(self.viewport, self.editor.selection)
        card = pointed(self._pointer, self.viewport, self._playback.universe)
        header.update(status(self.editor), cell=card, reversing=self.reversal is not None)
        return header, body

    def point(self, request: Request) -> None:
        self._pointer = None if "away" in request else request.place()
        card = pointed(self._pointer, self.viewport, self._playback.universe)
        self._say({"is": "cell", "cell": card})

    def cancel_reversal(self) -> None:
        if self.reversal:
            self.reversal.cancel()
        self.reversal = None

    def finish_reversal(self) -> None:
        """Put the predecessor in the place of the selection or the board, or raise."""
        assert self.reversal
        editor, ended, self.reversal = self.editor, self.reversal, None
        found, selection = ended.wait(), editor.selection
        assert found is not None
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
        if action in _PLACING or (action == "draw" and "fromX" not in request):
            editor.put_down()
        self.viewport.is_held = action in ("draw", "grab", "drag")
        self._anchor = self._anchor if action == "drag" else None
        number = editor.provenance.number
        self._run(action, request)
        if editor.provenance.number != number or action == "reset":
            self.viewport.begin(editor.shown, self._playback.rows)

    # Each of the next four passes on an action that is not of its kind.

    def _run(self, action: str, request: Request) -> None:
        playback = self._playback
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
                from .reversing import predecessor

                playback.pause()
                target = replace(playback.present, cells=self._selected_or_all("reverse")._cells)
                self.reversal = BackgroundWork(lambda: predecessor(target))
            case "speed":
                playback.speed = SPEEDS[request.whole("notch", 0, len(SPEEDS) - 1)]
            case _:
                self._change(action, request)

    def _change(self, action: str, request: Request) -> None:
        editor, start = self.editor, self.editor.drawing
        match action:
            case "draw":
                self._draw(request)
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
                editor.load(starts.soup(start))
            case "classic":
                found = read_named(request.text("name", *starts.PATTERNS))
                assert found
                self._load(found, request, keeps_settings=editor.provenance.are_settings_chosen)
            case "exhibit":
                self._load(starts.exhibit(request.text("name", *starts.GALLERY)), request)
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
                self._select(action, request)

    def _select(self, action: str, request: Request) -> None:
        editor, selection = self.editor, self.editor.selection
        match action:
            case "grab":
                self._grab(request)
            case "drag":
                self._drag(request)
            case "select-all":
                box = editor.board.bounds or self._playback.space.board
                editor.selection = Selection(box) if box else None
            case "deselect" if selection and selection.is_floating:
                editor.change(None, None)
            case "deselect" | "place":
                editor.selection = None
            case "copy":
                self._copy()
            case "paste-copied" if editor.copied:
                editor.add(editor.copied, self.viewport.middle_cell())
            case "paste-copied":
                raise BadValueError("Nothing has been copied in this tab. Ctrl+V pastes any text.")
            case _ if action in _NEEDING_A_SELECTION:
                self._edit_selection(action, request)
            case _:
                self._look(action, request)

    def _look(self, action: str, request: Request) -> None:
        viewport = self.viewport
        viewport.track(self.editor.shown, self._playback.rows)
        match action:
            case "resize":
                size = (request.whole(side, 1, _LARGEST_WINDOW) for side in ("width", "height"))
                viewport.resize(*size)
            case "view":
                viewport.choose_view(request.text("value", *VIEWS))
            case "pan":
                viewport.is_following = False
                viewport.camera = viewport.camera.panned(request.whole("x"), request.whole("y"))
            case "zoom":
                viewport.is_following = False
                octaves = request.number("octaves", -64, 64)
                viewport.magnify(octaves, *viewport.pixel(request.place()))
            case "fit":
                viewport.fit()
            case "follow":
                viewport.is_following = not viewport.is_following
                if viewport.is_following:
                    viewport.fit()
            case "layer" | "slide":
                self._choose_layer(action, request)
            case "open-layer":
                viewport.open_layer(*viewport.pixel(request.place()))
            case "download":
                self._download(request)
            case _:
                raise BadValueError(UNREADABLE)

    def _edit_selection(self, action: str, request: Request) -> None:
        editor, selection, space = self.editor, self.editor.selection, self._playback.space
        if selection is None:
            raise BadValueError("Select some cells first.")
        board, box = editable(editor.board), selection.box

        def axis(name: str = "axis") -> int:
            return request.whole(name, 0, space.dimensions - 1)

        match action:
            case "cut" | "delete":
                if action == "cut":
                    self._copy()
                if selection.is_floating:
                    editor.change(None, None)
                elif selection.cells(board):
                    editor.change(selection.others(board), Selection(box))
            case "keep":
                editor.change(selection.cells(board), Selection(box))
            case "stamp":
                self._playback.pause()
                piece = selection.cells(board)
                stamped = piece | board if selection.is_floating else None
                editor.change(stamped, Selection(box, piece))
            case "move":
                steps = request.whole("steps")
                self._move(axis(), steps)
                if axis() >= 2:
                    self.viewport.choose_layer(axis(), self.viewport.chosen[axis()] + steps)
            case "turn" if axis() != axis("toward"):
                editor.transform(lambda each: each.turned(axis(), axis("toward")))
            case "flip":
                editor.transform(lambda each: each.flipped(axis()))
            case "stretch" if not selection.is_floating:
                own = box[axis()]
                stretched = range(own.start, max(own.start + 1, own.stop + request.whole("steps")))
                editor.mark((*box[: axis()], stretched, *box[axis() + 1 :]))
            case "span" if not selection.is_floating:
                whole = hull(box, space.board or board.bounds or box)
                editor.mark((*box[:2], *whole[2:]))

    def _grab(self, request: Request) -> None:
        """A press begins to move what it is on, or to mark a box."""
        editor, selection = self.editor, self.editor.selection
        if not (cell := self._nearest_cell(request)):
            return
        if selection and selection.is_floating and cell not in selection:
            editor.transform(lambda each: each.centred_on(cell))
        elif selection and "extends" in request and not selection.is_floating:
            editor.mark(hull(selection.box, _box_of(cell)))
        elif not selection or cell not in selection:
            editor.selection = None
        self._anchor, self._held = cell, editor.selection

    def _drag(self, request: Request) -> None:
        editor, anchor = self.editor, self._anchor
        if not (anchor and (cell := self._nearest_cell(request))):
            return
        if self._held is None:
            editor.mark(hull(_box_of(anchor), _box_of(cell)))
        elif editor.selection:
            dragged = map(sub, corner(editor.selection.box), corner(self._held.box))
            offset = tuple(map(sub, map(sub, cell, anchor), dragged))
            editor.transform(lambda each: each.moved(offset))

    def _nearest_cell(self, request: Request) -> Cell | None:
        return self.viewport.cell_at(*self.viewport.pixel(request.place()), or_nearest=True)

    def _move(self, axis: int, steps: int) -> None:
        offset = tuple(steps * (each == axis) for each in range(self._playback.space.dimensions))
        self.editor.transform(lambda selection: selection.moved(offset))

    def _selected_or_all(self, verb: str) -> Pattern:
        board, selection = self.editor.board, self.editor.selection
        if not (cells := selection.cells(board) if selection else board):
            raise BadValueError(f"There are no live cells to {verb}.")
        return cells

    def _copy(self) -> None:
        piece = editable(self._selected_or_all("copy"))
        at_origin = piece.shift(*(-at for at in corner(piece.bounds or ())))
        self.editor.copied = Document(at_origin._cells, self._playback.present.rule)
        self._say({"is": "copied"}, written(self.editor.copied, "rle", otherwise="csv")[1])

    def _choose_layer(self, action: str, request: Request) -> None:
        """By so many steps, or by a slider's notch. A piece that floats comes along."""
        viewport, axis = self.viewport, request.whole("axis", 2)
        if axis >= len(viewport.chosen):
            return
        before, offered = viewport.chosen[axis], viewport.offered[axis]
        if action == "slide":
            viewport.choose_layer(axis, offered[request.whole("notch", 0, len(offered) - 1)])
        else:
            viewport.choose_layer(axis, before + request.whole("steps"))
        if self.editor.selection and self.editor.selection.is_floating:
            self._move(axis, viewport.chosen[axis] - before)

    def _draw(self, request: Request) -> None:
        viewport, editor = self.viewport, self.editor
        most = self._playback.universe.rule.states - 1
        state = request.whole("state", 0, most) if "state" in request else 1
        if viewport.view == "cubes":
            if not (cell := viewport.cube_at(viewport.cube(request.place()))):
                raise BadValueError("Each cube stands for several cells. Draw in One layer.")
            editor.stroke(cell, state)
            return
        if not viewport.can_draw:
            raise BadValueError("Zoom in to draw.")
        from_x, from_y = x, y = viewport.pixel(request.place())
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

    def _load(self, found: Document, request: Request, *, keeps_settings: bool = True) -> None:
        """Add a pattern, or start from it. One with no settings of its own may keep the page's."""
        editor, own, rule = self.editor, found.rule, self._playback.universe.rule
        if "adds" in request:
            editor.add(found, self.viewport.middle_cell())
            if own and str(own) != str(rule) and known_rule(str(own).partition(":")[0]) != rule:
                self._notify(
                    f"That pattern is for {own}, and the rule here is {rule}.", OPEN_IT_ALONE
                )
        elif keeps_settings:
            editor.load(starts.pasted(editor.drawing, found, self._own_rules()))
        else:
            editor.load(found)

    def _restore(self, request: Request) -> None:
        start, present = self._backups.read(request.text("key"))
        self.editor.load(start if start.generation != present.generation else present)
        if present.generation > start.generation:
            self._playback.edit(present)

    def _take(self, action: str, request: Request) -> None:
        """A pattern or a rule file, pasted or opened."""
        if rule := starts.rule_file(request.body):
            self._adjust(starts.with_rule(self.editor.drawing, rule, {}))
            self._notify(f"The rule is now {self._playback.universe.rule}.")
            return
        if action == "paste":
            text = request.body.decode(errors="replace")
            found = read_named(text) or read_text(text, "The pattern")
        else:
            # The name only labels messages and hints at the format: nothing is opened.
            name = printable(request.text("name")[-100:])
            found = read_stream(BytesIO(request.body), name)
            found = replace(found, name=found.name or name)
        self._notify(*found.notices)
        self._load(found, request)

    def _adjust(self, start: Document) -> None:
        self.editor.adjust(start)
        self._notify(*start.notices)

    def _notify(self, *notices: str) -> None:
        if notices:
            self._say({"is": "notice", "text": for_the_page(" ".join(notices))})

    def _own_rules(self) -> dict[str, Rule]:
        """The rules that this tab has run, by name: pasted rule files are among them."""
        versions = (*self.editor.undone, *self.editor.done)
        firsts = (*(version.moment.starts[0] for version in versions), self._playback.start)
        return {str(start.rule): start.rule for start in firsts if isinstance(start.rule, Rule)}

    def _download(self, request: Request) -> None:
        """A picture is of the view: its layers, its angle, or in 1-D its rows."""
        suffix, look = request.text("as", *DOWNLOADS), Look(slice=self.viewport.slice())
        if self.viewport.view == "cubes":
            look = replace(look, style="cubes")
            if "up" in request:
                look = replace(look, angle=(request.number("turn"), request.number("up", 0, 90)))
        name, content = download(self.editor.shown, suffix, look, self._playback.rows[:-1])
        self._say({"is": "file", "name": name}, content)


def _box_of(cell: Cell) -> Box:
    return box_at(cell, [1] * len(cell))
