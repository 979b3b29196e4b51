"""What the page's requests do to the selection."""

from collections.abc import Callable
from operator import sub

from ..._api.pattern import Pattern
from ..._base.errors import BadValueError
from ..._document import Document
from ..._space import Box, Cell, corner, hull, overlap
from . import Request
from .editor import Editor, Selection
from .frames import pixel_of
from .starts import check_editable, piece_for
from .viewport import Viewport


class Selector:
    def __init__(self, editor: Editor, viewport: Viewport) -> None:
        self._editor = editor
        self._viewport = viewport
        self.copied: Document | None = None
        # Where the drag in hand began, and the selection that it moves, if it is not marking one.
        self._anchor: Cell | None = None
        self._held: Selection | None = None

    def handle(self, action: str, request: Request) -> bool:
        """False for an action of another kind."""
        editor, selection = self._editor, self._editor.selection
        self._anchor = self._anchor if action == "drag" else None
        match action:
            case "grab":
                self._grab(request)
            case "drag":
                self._drag(request)
            case "select-all":
                editor.put_down()
                box = editor.space.board or editor.board.bounds
                editor.selection = Selection(box) if box else None
            case "paste-copied":
                if self.copied is None:
                    raise BadValueError(
                        "Nothing has been copied in this tab. Ctrl+V pastes any text."
                    )
                self.add(self.copied)
            case "deselect" if selection and selection.is_floating:
                editor.change(None, None)
            case "deselect":
                editor.selection = None
            case "place":
                editor.put_down()
                editor.selection = None
            case "copy":
                self._copy(selection.cells(editor.board) if selection else editor.board)
            case (
                "cut" | "delete" | "keep" | "stamp" | "move" | "turn" | "flip" | "stretch" | "span"
            ):
                if selection is None:
                    raise BadValueError("Select some cells first.")
                self._edit(action, request, selection)
            case _:
                return False
        return True

    def add(self, document: Document) -> None:
        """Float a pattern in the middle of the view."""
        editor = self._editor
        editor.playback.pause()
        check_editable(editor.board)
        selection = Selection.floating(piece_for(editor.playback.present, document))
        selection = selection.centred_on(self._viewport.middle_cell()).within(editor.space)
        if editor.selection and editor.selection.middle != selection.middle:
            editor.put_down()  # one that has not been moved was only being tried
        editor.change(None, selection)

    def move(self, axis: int, steps: int) -> None:
        offset = tuple(steps * (each == axis) for each in range(self._editor.space.dimensions))
        self._transform(lambda selection: selection.moved(offset))

    def _edit(self, action: str, request: Request, selection: Selection) -> None:
        editor, board = self._editor, self._editor.board
        check_editable(board)

        def axis(name: str = "axis") -> int:
            return request.whole(name, 0, editor.space.dimensions - 1)

        match action:
            case "cut" | "delete":
                if action == "cut":
                    self._copy(selection.cells(board))
                if selection.is_floating:
                    editor.change(None, None)
                elif selection.cells(board):
                    editor.change(selection.others(board), Selection(selection.box))
            case "keep":
                editor.change(selection.cells(board), Selection(selection.box))
            case "stamp":
                editor.playback.pause()
                piece = selection.cells(board)
                stamped = piece | board if selection.is_floating else None
                editor.change(stamped, Selection(selection.box, piece))
            case "move":
                self.move(axis(), request.whole("steps"))
                if axis() >= 2:
                    layer = self._viewport.depth.chosen[axis()] + request.whole("steps")
                    self._viewport.choose_layer(axis(), layer)
            case "turn" if axis() != axis("toward"):
                self._transform(lambda each: each.turned(axis(), axis("toward")))
            case "flip":
                self._transform(lambda each: each.flipped(axis()))
            case "stretch" if not selection.is_floating:
                box, own = list(selection.box), selection.box[axis()]
                box[axis()] = range(
                    own.start, max(own.start + 1, own.stop + request.whole("steps"))
                )
                self._mark(tuple(box))
            case "span" if not selection.is_floating:
                whole = hull(selection.box, editor.space.board or board.bounds or selection.box)
                self._mark((*selection.box[:2], *whole[2:]))

    def _grab(self, request: Request) -> None:
        """A press begins to move what it is on, or to mark a box."""
        editor, selection = self._editor, self._editor.selection
        cell = self._viewport.nearest_cell(*pixel_of(request, self._viewport))
        if cell is None:
            return
        if selection and selection.is_floating and cell not in selection:
            self._transform(lambda each: each.centred_on(cell))
        elif selection and "extends" in request and not selection.is_floating:
            self._mark(hull(selection.box, Selection.between(cell, cell).box))
        elif not selection or cell not in selection:
            editor.selection = None
        self._anchor, self._held = cell, editor.selection

    def _drag(self, request: Request) -> None:
        editor, anchor = self._editor, self._anchor
        cell = self._viewport.nearest_cell(*pixel_of(request, self._viewport))
        if cell is None or anchor is None:
            return
        if self._held is None:
            editor.selection = Selection.between(anchor, cell)
        elif editor.selection:
            dragged = map(sub, corner(editor.selection.box), corner(self._held.box))
            offset = tuple(map(sub, map(sub, cell, anchor), dragged))
            self._transform(lambda each: each.moved(offset))

    def _mark(self, box: Box) -> None:
        self._editor.selection = Selection(overlap(box, self._editor.space.frame(box)))

    def _transform(self, how: Callable[[Selection], Selection]) -> None:
        editor, board = self._editor, self._editor.board
        if editor.selection is None:
            return
        check_editable(board)
        editor.playback.pause()
        before = editor.selection.picked_up(board)
        after = how(before).within(editor.space)
        if after.piece == before.piece:
            editor.selection = after
        else:
            editor.change(
                None if after.is_floating else after.cells(board) | after.others(board), after
            )

    def _copy(self, piece: Pattern) -> None:
        if piece.bounds is None:
            raise BadValueError("There are no live cells to copy.")
        check_editable(piece)
        at_origin = piece.shift(*(-at for at in corner(piece.bounds)))
        self.copied = Document(at_origin._cells, self._editor.playback.present.rule)
