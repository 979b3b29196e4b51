"""A playback with a selection, whose every change can be undone."""

from dataclasses import dataclass, replace
from operator import add, sub
from typing import NamedTuple

from ..._api.pattern import Pattern
from ..._api.universe import Universe, inside
from ..._base.errors import BadValueError
from ..._document import Document
from ..._space import Box, Cell, Space, box_at, corner, lengths, spell_size
from ..playback import Moment, Playback
from . import starts


@dataclass(frozen=True)
class Selection:
    box: Box
    # Its cells, once they have been picked up, and the rest of the board as it was then. So a
    # piece can pass over other cells and leave them whole.
    piece: Pattern | None = None
    rest: Pattern | None = None

    @classmethod
    def floating(cls, piece: Pattern) -> "Selection":
        assert piece.bounds
        return cls(piece.bounds, piece)

    @classmethod
    def between(cls, first: Cell, second: Cell) -> "Selection":
        return cls(
            tuple(range(min(ends), max(ends) + 1) for ends in zip(first, second, strict=True))
        )

    @property
    def is_floating(self) -> bool:
        """Whether its piece lies over the board, and is not yet part of it."""
        return self.piece is not None and self.rest is None

    @property
    def middle(self) -> Cell:
        return tuple((axis.start + axis.stop) // 2 for axis in self.box)

    def __contains__(self, cell: Cell) -> bool:
        return all(at in axis for at, axis in zip(cell, self.box, strict=True))

    def cells(self, board: Pattern) -> Pattern:
        return board.crop(self.box) if self.piece is None else self.piece

    def others(self, board: Pattern) -> Pattern:
        if self.piece is None:
            return board - self.cells(board)
        return board if self.rest is None else self.rest

    def picked_up(self, board: Pattern) -> "Selection":
        if self.piece is not None:
            return self
        return Selection(self.box, self.cells(board), self.others(board))

    # These are for a selection that has been picked up.

    def moved(self, offset: Cell) -> "Selection":
        assert self.piece is not None
        box = box_at(map(add, corner(self.box), offset), lengths(self.box))
        return replace(self, box=box, piece=self.piece.shift(*offset))

    def centred_on(self, cell: Cell) -> "Selection":
        return self.moved(tuple(map(sub, cell, self.middle)))

    def flipped(self, axis: int) -> "Selection":
        assert self.piece is not None
        offset = [0] * axis + [self.box[axis].start + self.box[axis].stop - 1]
        return replace(self, piece=self.piece.flip(axis).shift(*offset))

    def turned(self, first: int, second: int) -> "Selection":
        """A quarter turn from one axis toward another. Four of them end where they began."""
        assert self.piece is not None
        along, across = self.box[first], self.box[second]
        excess = (along.stop - along.start) - (across.stop - across.start)
        half = abs(excess) // 2 * (1 if excess > 0 else -1)
        box = list(self.box)
        box[first], box[second] = range(1 - across.stop, 1 - across.start), along
        offset = [0] * len(box)
        offset[first] = along.start + half - box[first].start
        offset[second] = across.start - half - along.start
        piece = self.piece.rotate(1, (first, second))
        return replace(self, box=tuple(box), piece=piece).moved(tuple(offset))

    def within(self, space: Space) -> "Selection":
        """Pushed back onto the board."""
        size = lengths(self.box)
        if any(side and length > side for length, side in zip(size, space.sides, strict=True)):
            raise BadValueError(f"A piece of {spell_size(size)} does not fit on this board.")
        return self.moved(
            tuple(
                max(-axis.start, min(0, side - axis.stop)) if side else 0
                for axis, side in zip(self.box, space.sides, strict=True)
            )
        )


_MOST_UNDONE = 200
# In all the steps that are kept. A larger pattern is a tree, and counts as `_MOST_CELLS_A_STEP`.
_MOST_CELLS_KEPT, _MOST_CELLS_A_STEP = 40_000_000, 5_000_000


class Provenance(NamedTuple):
    # It stays the same while cells are edited, so the camera can stay where it is.
    number: int
    is_built_in: bool
    # Whether the user chose the settings. Otherwise they came with the pattern, and go with it.
    are_settings_chosen: bool
    is_start_edited: bool = False


class Version(NamedTuple):
    moment: Moment
    provenance: Provenance
    selection: Selection | None


class UndoHistory(NamedTuple):
    """The present version, and those that Undo and Redo lead to, nearest last."""

    present: Version
    done: tuple[Version, ...]
    undone: tuple[Version, ...]


class Editor:
    def __init__(self, universe: Universe) -> None:
        self.playback = Playback(universe)
        name = self.playback.start.name
        self.provenance = Provenance(0, starts.is_built_in(name), starts.is_plain_life(name))
        self.selection: Selection | None = None
        self.done: tuple[Version, ...] = ()
        self.undone: tuple[Version, ...] = ()
        # The state that the stroke in hand gives, and its cells that are not yet made.
        self._stroke_state: int | None = None
        self._pending: dict[Cell, int] = {}
        # Set by a gesture's first change. Its later ones join that, as one step to undo.
        self._before_gesture: UndoHistory | None = None

    @property
    def space(self) -> Space:
        return inside(self.playback.universe).settings.space

    @property
    def board(self) -> Pattern:
        return Pattern._of(self.playback.present.cells)

    @property
    def shown(self) -> Document:
        """The present generation, under any piece that floats."""
        if self.selection and self.selection.is_floating:
            cells = (self.selection.cells(self.board) | self.board)._cells
            return replace(self.playback.present, cells=cells)
        return self.playback.present

    @property
    def is_edited(self) -> bool:
        return self.provenance.is_start_edited or len(self.playback.starts) > 1

    @property
    def drawing(self) -> Document:
        """What new settings apply to: the cells as they were last edited, as a start."""
        return replace(self.playback.starts[-1], generation=self.playback.start.generation)

    def history(self) -> UndoHistory:
        return UndoHistory(self._version(), self.done, self.undone)

    def resume(self, history: UndoHistory) -> None:
        self.playback.restore(history.present.moment)
        _, self.provenance, self.selection = history.present
        self.done, self.undone, self._before_gesture = history.done, history.undone, None

    def undo(self) -> None:
        if self.done:
            self.resume(UndoHistory(self.done[-1], self.done[:-1], (*self.undone, self._version())))

    def redo(self) -> None:
        if self.undone:
            *undone, version = self.undone
            self.resume(UndoHistory(version, (*self.done, self._version()), tuple(undone)))

    def load(self, start: Document, *, is_built_in: bool = False) -> None:
        """Begin another pattern. If it is refused, nothing changes."""
        are_chosen = self.provenance.are_settings_chosen and self._has_settings_of(start)
        self._start_from(start)
        self.provenance = Provenance(self.provenance.number, is_built_in, are_chosen)

    def adjust(self, start: Document) -> None:
        """Begin the same pattern under other settings, unless they are those that it has."""
        if not self._has_settings_of(start):
            is_edited = self.is_edited
            self._start_from(start)
            self.provenance = self.provenance._replace(
                are_settings_chosen=True, is_start_edited=is_edited
            )

    def reset(self) -> None:
        playback = self.playback
        if len(playback.starts) > 1 or playback.universe.generation > playback.start.generation:
            self._start_from(playback.start)
        playback.pause()

    def rename(self, name: str | None) -> None:
        before = self._version()
        if name != before.moment.present.name:
            starts = tuple(replace(start, name=name) for start in before.moment.starts)
            present = replace(before.moment.present, name=name)
            self.playback.restore(before.moment._replace(starts=starts, present=present))
            self._keep(before)

    def begin_gesture(self) -> None:
        self.flush_stroke()
        self._stroke_state = self._before_gesture = None

    def cancel_gesture(self) -> None:
        """As if it had never begun."""
        self._pending = {}
        if self._before_gesture:
            self.resume(self._before_gesture)

    def stroke(self, cell: Cell, state: int) -> None:
        """A stroke gives its cells a state, but rubs them out if the first already had it."""
        if self._stroke_state is None:
            self._stroke_state = 0 if self.playback.present.cells.state_at(cell) == state else state
        self._pending[cell] = self._stroke_state

    def flush_stroke(self) -> None:
        """Make the cells of a stroke all at once, because each edit starts a new engine."""
        pending, self._pending = self._pending, {}
        if pending and (board := starts.painted(self.board, pending)) is not None:
            self.change(board, self.selection)

    def change(
        self, board: Pattern | None, selection: Selection | None, *, is_earlier: bool = False
    ) -> None:
        """Give this generation, or the one before, any other cells, and select anew."""
        before = self.history()
        if board is not None:
            present = self._own(self.playback.present)
            generation = self.playback.later(-1) if is_earlier else present.generation
            self.playback.edit(replace(present, cells=board._cells, generation=generation))
            if len(self.playback.starts) == 1:
                self.provenance = self.provenance._replace(is_start_edited=True)
        self.selection = selection
        if self._before_gesture is None:
            self._keep(before.present)
            self._before_gesture = before

    def put_down(self) -> None:
        """Make a selection's piece part of the board, before anything else changes that."""
        if self.selection and self.selection.is_floating:
            self.change(self.selection.cells(self.board) | self.board, None)
            self._before_gesture = None
        elif self.selection:
            self.selection = Selection(self.selection.box)

    def _own(self, document: Document) -> Document:
        """A built-in that is edited is another pattern, which its finder did not find."""
        if self.is_edited or not self.provenance.is_built_in:
            return document
        name = None if starts.is_built_in(document.name) else document.name
        return replace(document, name=name, comments=())

    def _has_settings_of(self, start: Document) -> bool:
        now = inside(self.playback.universe)
        new = inside(Universe(start, **now.resources)).settings
        return new.space == self.space and starts.is_same_rule(new.rule, now.settings.rule)

    def _version(self) -> Version:
        return Version(self.playback.moment(), self.provenance, self.selection)

    def _start_from(self, start: Document) -> None:
        before = self._version()
        self.playback.load(start)
        number = 1 + max(version.provenance.number for version in (before, *self.done))
        self.provenance, self.selection = self.provenance._replace(number=number), None
        self._keep(before)

    def _keep(self, version: Version) -> None:
        kept, cells = [], 0
        for older in (version, *self.done[::-1])[:_MOST_UNDONE]:
            cells += min(older.moment.present.cells.population, _MOST_CELLS_A_STEP)
            if cells > _MOST_CELLS_KEPT:
                break
            kept.append(older)
        self.done, self.undone, self._before_gesture = tuple(kept[::-1]), (), None
