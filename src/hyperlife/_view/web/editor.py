"""A playback with a selection, whose every change can be undone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import add, sub
from typing import NamedTuple

import numpy as np

from ..._api.pattern import Pattern
from ..._api.universe import Universe, inside
from ..._base.errors import BadValueError
from ..._cells import from_listed
from ..._document import Document
from ..._drawing.sampling import middle
from ..._rules import source_of
from ..._space import Box, Cell, Space, box_at, corner, lengths, overlap, spell_size
from ..playback import Moment, Playback
from . import starts

MOST_EDITED = 5_000_000
OPEN_IT_ALONE = "To open it by itself, choose Replace and load it."
_MOST_UNDONE = 200
# In all the steps that are kept. A pattern too large to edit is a tree, and counts as that large.
_MOST_CELLS_KEPT = 40_000_000


@dataclass(frozen=True)
class Selection:
    box: Box
    # Its cells, once they have been picked up, and the rest of the board as it was then. So a
    # piece can pass over other cells and leave them whole.
    piece: Pattern | None = None
    rest: Pattern | None = None

    @property
    def is_floating(self) -> bool:
        """Whether its piece lies over the board, and is not yet part of it."""
        return self.piece is not None and self.rest is None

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
        return self.moved(tuple(map(sub, cell, middle(self.box))))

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


class Provenance(NamedTuple):
    is_built_in: bool
    # Whether the user chose the settings. Otherwise they came with the pattern, and go with it.
    are_settings_chosen: bool
    is_start_edited: bool = False
    # It stays the same while cells are edited, so the camera can stay where it is.
    number: int = 0


class Version(NamedTuple):
    moment: Moment
    provenance: Provenance
    selection: Selection | None


class Editor:
    def __init__(self, universe: Universe) -> None:
        self.playback = Playback(universe)
        name = self.playback.start.name
        self.provenance = Provenance(name in starts.OUR_NAMES, name in starts.PLAIN_LIFE)
        self.selection: Selection | None = None
        self.copied: Document | None = None
        # The versions that Undo and Redo lead to, nearest last.
        self.done: tuple[Version, ...] = ()
        self.undone: tuple[Version, ...] = ()
        # The state that the stroke in hand gives, and its cells that are not yet made.
        self._stroke_state: int | None = None
        self._pending: dict[Cell, int] = {}
        # Set by a gesture's first change, for cancelling. Later ones join it as one step to undo.
        self._before_gesture: tuple[Version, tuple[Version, ...], tuple[Version, ...]] | None = None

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

    def version(self) -> Version:
        return Version(self.playback.moment(), self.provenance, self.selection)

    def resume(
        self, version: Version, done: tuple[Version, ...], undone: tuple[Version, ...]
    ) -> None:
        self.playback.restore(version.moment)
        _, self.provenance, self.selection = version
        self.done, self.undone, self._before_gesture = done, undone, None

    def undo(self) -> None:
        if self.done:
            self.resume(self.done[-1], self.done[:-1], (*self.undone, self.version()))

    def redo(self) -> None:
        if self.undone:
            self.resume(self.undone[-1], (*self.done, self.version()), self.undone[:-1])

    def load(self, start: Document) -> None:
        """Begin another pattern. If it is refused, nothing changes."""
        are_chosen = self.provenance.are_settings_chosen and self._has_settings_of(start)
        self._start_from(start, Provenance(start.name in starts.OUR_NAMES, are_chosen))

    def adjust(self, start: Document) -> None:
        """Begin the same pattern under other settings, unless they are those that it has."""
        if not self._has_settings_of(start):
            chosen = self.provenance._replace(
                are_settings_chosen=True, is_start_edited=self.is_edited
            )
            self._start_from(start, chosen)

    def reset(self) -> None:
        playback = self.playback
        if len(playback.starts) > 1 or playback.universe.generation > playback.start.generation:
            self._start_from(playback.start, self.provenance)
        playback.pause()

    def rename(self, name: str | None) -> None:
        before = self.version()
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
        if self._before_gesture is not None:
            self.resume(*self._before_gesture)

    def stroke(self, cell: Cell, state: int) -> None:
        """A stroke gives its cells a state, but rubs them out if the first already had it."""
        if self._stroke_state is None:
            self._stroke_state = 0 if self.playback.present.cells.state_at(cell) == state else state
        self._pending[cell] = self._stroke_state

    def flush_stroke(self) -> None:
        """Make the cells of a stroke all at once, because each edit starts a new engine."""
        pending, self._pending = self._pending, {}
        if not pending:
            return
        board = editable(self.board)
        changed = {cell: state for cell, state in pending.items() if board.state(cell) != state}
        if changed:
            painted = from_listed(np.array(list(changed), object), np.array(list(changed.values())))
            self.change((board - Pattern(changed)) | Pattern._of(painted), self.selection)

    def change(
        self, board: Pattern | None, selection: Selection | None, *, is_earlier: bool = False
    ) -> None:
        """Give this generation, or the one before, any other cells, and select anew."""
        before, done, undone = self.version(), self.done, self.undone
        if board is not None:
            present = self._own(self.playback.present)
            generation = self.playback.later(-1) if is_earlier else present.generation
            self.playback.edit(replace(present, cells=board._cells, generation=generation))
            if len(self.playback.starts) == 1:
                self.provenance = self.provenance._replace(is_start_edited=True)
        self.selection = selection
        if self._before_gesture is None:
            self._keep(before)
            self._before_gesture = before, done, undone

    def mark(self, box: Box) -> None:
        self.selection = Selection(overlap(box, self.playback.space.frame(box)))

    def transform(self, how: Callable[[Selection], Selection]) -> None:
        """Pick the selection up, and move, turn or flip it."""
        assert self.selection
        board = editable(self.board)
        self.playback.pause()
        before = self.selection.picked_up(board)
        after = how(before).within(self.playback.space)
        if after.piece == before.piece:
            self.selection = after
        elif after.is_floating:
            self.change(None, after)
        else:
            self.change(after.cells(board) | after.others(board), after)

    def add(self, document: Document, at: Cell) -> None:
        """Float a pattern's cells over the board, with their middle at a cell."""
        self.playback.pause()
        editable(self.board)
        cells, space = document.cells, self.playback.space
        if cells.bounds is None:
            raise BadValueError("No live cells were found in that.")
        if max(lengths(cells.bounds)[space.dimensions :], default=1) > 1:
            raise BadValueError(
                f"That pattern is {cells.dimensions}-D, so it cannot be added. {OPEN_IT_ALONE}"
            )
        if cells.top_state >= self.playback.universe.rule.states:
            raise BadValueError(f"That pattern has states that this rule lacks. {OPEN_IT_ALONE}")
        editable(Pattern._of(cells))
        piece = Pattern._of(starts.flattened(cells, space.dimensions))
        selection = Selection(piece.bounds or (), piece).centred_on(at).within(space)
        if self.selection and middle(self.selection.box) != middle(selection.box):
            self.put_down()  # one that has not been moved was only being tried
        self.change(None, selection)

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
        name = None if document.name in starts.OUR_NAMES else document.name
        return replace(document, name=name, comments=())

    def _has_settings_of(self, start: Document) -> bool:
        now = inside(self.playback.universe)
        new = inside(Universe(start, **now.resources)).settings
        is_same_rule = source_of(new.rule) == source_of(now.settings.rule)  # in colours too
        return is_same_rule and new.space == now.settings.space

    def _start_from(self, start: Document, provenance: Provenance) -> None:
        before = self.version()
        self.playback.load(start)
        number = 1 + max(version.provenance.number for version in (before, *self.done))
        self.provenance, self.selection = provenance._replace(number=number), None
        self._keep(before)

    def _keep(self, version: Version) -> None:
        kept, cells = [], 0
        for older in (version, *self.done[::-1])[:_MOST_UNDONE]:
            cells += min(older.moment.present.cells.population, MOST_EDITED)
            if cells > _MOST_CELLS_KEPT:
                break
            kept.append(older)
        self.done, self.undone, self._before_gesture = tuple(kept[::-1]), (), None


def editable(pattern: Pattern) -> Pattern:
    if pattern.population > MOST_EDITED:
        raise BadValueError(f"A pattern of more than {MOST_EDITED:,} cells cannot be edited here.")
    return pattern
