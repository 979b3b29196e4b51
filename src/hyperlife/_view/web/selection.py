"""A box of selected cells, and what moving, turning and flipping make of it."""

from dataclasses import dataclass, replace
from operator import add, sub

from ..._api.pattern import Pattern
from ..._base.errors import BadValueError
from ..._space import Box, Cell, Space, box_at, corner, lengths, spell_size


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
