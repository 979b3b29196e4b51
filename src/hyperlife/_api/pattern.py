"""Patterns: immutable sets of cells."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._base.arguments import real_number, whole_number
from .._base.errors import BadValueError
from .._base.files import AnyPath
from .._base.text import brief, quoted
from .._cells import MAX_LISTED, Bitmap, CellList, Cells, editing, from_states, place
from .._cells.algebra import MAX_ARRAY_AXES
from .._cells.bitmap import WordCells
from .._cells.editing import Turn
from .._document import Document
from .._formats import writing
from .._rules import Rule
from .._space import Box, Cell, board_size, dimension_count, lengths
from .arguments import (
    Bounds,
    box_of,
    converted,
    from_tuples,
    in_dimensions,
    state_array,
    text_document,
    unpickled,
    window_of,
)
from .simulation import Options, Simulation, choose_start, plain_start

_MAX_HASHED = 10_000
_MAX_REACH = 1000
_PRINTED_WIDTH, _PRINTED_ROWS, _PRINTED_AXES = 100, 200, 10
_ROWS_A_BATCH = 4096

T = TypeVar("T")


class Pattern:
    """An immutable, hashable set of live cells, each a tuple `(x, y, z, ...)` with a state."""

    __module__ = "hyperlife"  # the name that a pickle holds
    __slots__ = ("_background", "_cells", "_rule")

    _cells: Cells
    # As in a `Document`: a rule that we do not know stays text, and B0 may have filled all space.
    _rule: Rule | str | None
    _background: int

    def __init__(self, cells: Iterable[Sequence[int]] | str = ()) -> None:
        """From cells, or from what `Universe` takes as text: a pattern, a name or a code."""
        if isinstance(cells, Pattern):
            said = cells._document()
        elif isinstance(cells, str):
            said = text_document(cells) if cells else Document(CellList.empty(2))
        else:
            said = Document(from_tuples(cells, None))
        self._cells, self._rule, self._background = said.cells, said.rule, said.background

    @classmethod
    def _of(cls, cells: Cells, rule: Rule | str | None = None, background: int = 0) -> "Pattern":
        pattern = cls.__new__(cls)
        pattern._cells, pattern._rule, pattern._background = cells, rule, background
        return pattern

    @classmethod
    def _reached_by(cls, simulation: Simulation) -> "Pattern":
        stepper = simulation.stepper
        return cls._of(stepper.cells(), simulation.settings.rule, stepper.background)

    @classmethod
    def from_cells(cls, cells: Iterable[Sequence[int]], dimensions: int | None = None) -> "Pattern":
        """The given cells. With `dimensions`, added axes are 0."""
        if isinstance(cells, Pattern) and cells:
            count = cells.dimensions if dimensions is None else dimension_count(dimensions)
            return cells._with(in_dimensions(cells._cells, count))
        return cls._of(from_tuples(cells, dimensions))

    @classmethod
    def from_array(cls, array: ArrayLike) -> "Pattern":
        """The cells of an array of states from 0 to 255, indexed `[..., z, y, x]`."""
        return cls._of(from_states(state_array(array)))

    @classmethod
    def random(
        cls, size: Sequence[int], density: float = 0.5, seed: int | None = None
    ) -> "Pattern":
        """A soup of `size=(W, H, ...)`. A seed gives the same cells on every machine."""
        size = board_size(size)
        if not 1 <= len(size) <= MAX_ARRAY_AXES:
            raise BadValueError(f"A soup has 1 to {MAX_ARRAY_AXES} axes, not {len(size)}.")
        density = real_number(density, "A density", 0, 1)
        seed = None if seed is None else whole_number(seed, "A seed", least=0)
        return cls._of(Bitmap.random(size, density, seed))

    @property
    def rule(self) -> Rule | None:
        """The rule that the pattern was read or stepped under, if any."""
        return None if self._rule is None else Rule(self._rule)

    @property
    def population(self) -> int:
        """How many cells are not in state 0."""
        return self._cells.population

    @property
    def dimensions(self) -> int:
        """How many coordinates a cell has."""
        return self._cells.dimensions

    @property
    def bounds(self) -> tuple[range, ...] | None:
        """One range an axis, x first, or None when there are no cells."""
        return self._cells.bounds

    @property
    def states(self) -> dict[int, int]:
        """How many cells are in each state that occurs, other than 0."""
        return self._cells.state_counts()

    def state(self, cell: Sequence[int]) -> int:
        """The state of one cell: 0 if it is not in the pattern."""
        if (checked := self._cell(cell)) is None:
            raise BadValueError(
                f"A cell of this pattern is {self.dimensions} whole numbers, like (x, y), "
                f"not {quoted(repr(cell))}."
            )
        return self._cells.state_at(checked)

    def coordinates(self) -> NDArray[Any]:
        """The cells as a new `(n, d)` array, x first and in reading order.

        Its type is int64, or object where a coordinate is too long for that.
        """
        return self._cells.coordinates().copy()

    def to_array(self, bounds: Bounds | None = None) -> NDArray[np.uint8]:
        """The states, indexed `[..., z, y, x]`, over `bounds` or the pattern's own.

        An integer in place of a range picks one slice, and the array lacks that axis.
        """
        box, shape = window_of(bounds, self.dimensions, self._box)
        return self._cells.state_window(box).reshape(shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return converted(self.to_array(), dtype, copy)

    def shift(self, *offset: int) -> "Pattern":
        """The pattern moved by `(dx, dy, ...)`. Axes left out stay put."""
        cells = self._compact()
        if len(offset) > cells.dimensions:
            raise BadValueError(
                f"A pattern in {cells.dimensions} dimensions cannot move along {len(offset)} axes."
            )
        steps = [whole_number(step, "A shift") for step in offset]
        return self._with(place(cells, (*steps, *[0] * (cells.dimensions - len(steps)))))

    def rotate(self, turns: int = 1, axes: tuple[int, int] = (0, 1)) -> "Pattern":
        """Quarter turns about the origin, clockwise as drawn: `(x, y)` goes to `(-y, x)`."""
        if not isinstance(axes, Sequence) or len(axes) != 2 or axes[0] == axes[1]:
            raise BadValueError("A rotation needs two different axes, like (0, 1).")
        first, second = map(self._axis, axes)
        order, signs = list(range(self.dimensions)), [1] * self.dimensions
        for _ in range(whole_number(turns, "The number of turns") % 4):
            order[first], order[second] = order[second], order[first]
            signs[first], signs[second] = -signs[second], signs[first]
        return self._with(editing.turn(self._cells, Turn(tuple(order), tuple(signs))))

    def flip(self, axis: int = 0) -> "Pattern":
        """The mirror image in which one coordinate, x by default, changes sign."""
        order, mirrored = range(self.dimensions), self._axis(axis)
        signs = tuple(-1 if number == mirrored else 1 for number in order)
        return self._with(editing.turn(self._cells, Turn(tuple(order), signs)))

    def crop(self, bounds: Bounds) -> "Pattern":
        """The cells within one range, slice or integer an axis, where they were."""
        return self._with(editing.crop(self._cells, box_of(bounds, self.dimensions, self._box)))

    def where(self, state: int) -> "Pattern":
        """The cells that are in one state, which they keep."""
        state = whole_number(state, "A state", least=1, most=255)
        return self._with(editing.recoloured(self._cells, [0] * state + [state]))

    def grow(self, reach: int = 1) -> "Pattern":
        """With all the cells within `reach` of it on every axis. Those added are in state 1."""
        reach = whole_number(reach, "The reach", least=0, most=_MAX_REACH)
        if (2 * reach + 1) ** self.dimensions > MAX_LISTED:
            raise BadValueError(
                f"A reach of {reach} in {self.dimensions} dimensions is past the limit of "
                "10^8 cells around each cell."
            )
        return self._with(editing.grow(self._cells, reach))

    def find(self, piece: "Pattern | str", isolated: bool = True) -> "Pattern":
        """Every shift at which the piece stands, in the same states.

        With `isolated`, no other cell may touch it, even at a corner.
        """
        from .._cells.pieces import find

        return self._with(find(self._cells, self._sought(piece), isolated))

    def replace(
        self, old: "Pattern | str", new: "Pattern | str", isolated: bool = True
    ) -> "Pattern":
        """The pattern with `old` taken out, and `new` put in, at every shift that `find` gives."""
        from .._cells.pieces import replace

        old, new = Pattern(old), Pattern(new)
        cells = replace(self._cells, self._sought(old), self._piece(new), isolated)
        return (self if self._rule else old if old._rule else new)._with(cells)

    def components(self, reach: int = 1) -> list["Pattern"]:
        """The connected parts. Cells join if they are within `reach` on every axis."""
        from .._cells.pieces import components

        reach = whole_number(reach, "The reach", least=1, most=_MAX_REACH)
        return list(map(self._with, components(self._cells, reach)))

    def after(self, generations: int = 1, **options: Unpack[Options]) -> "Pattern":
        """The pattern some generations on. The keywords are those of `Universe`, like `rule`."""
        rule, dimensions = options.pop("rule", None), options.pop("dimensions", None)
        size, edges = options.pop("size", None), options.pop("edges", None)
        is_plain = dimensions is None and size is None and edges is None and not self._background
        start = is_plain and plain_start(self._compact(), self._rule if rule is None else rule)
        start = start or choose_start(self._document(), dimensions, rule, size, edges)
        simulation = Simulation(start, **options)  # type: ignore[misc]
        simulation.step(generations)
        return self._reached_by(simulation)

    def to_text(self, format: str = "rle", *, rule: Rule | str | None = None) -> str:
        """The pattern in a text format, under the rule given or else its own."""
        return self._write(lambda document, warns: writing.to_text(document, format, warns), rule)

    def save(
        self, path: AnyPath | IO[Any], format: str | None = None, *, rule: Rule | str | None = None
    ) -> None:
        """Write to a path or an open file, in the format that its suffix names unless given."""
        self._write(lambda document, warns: writing.save(document, path, format, warns), rule)

    def __getstate__(self) -> tuple[bytes, Rule | str | None, int]:
        return writing.to_bytes(Document(self._cells), "hyperlife"), self._rule, self._background

    def __setstate__(self, state: tuple[bytes, Rule | str | None, int]) -> None:
        file, self._rule, self._background = state
        self._cells = unpickled(file).cells

    def __contains__(self, cell: object) -> bool:
        checked = self._cell(cell)
        return checked is not None and self._cells.contains(checked)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        rows = self._cells.coordinates()
        return (
            tuple(row)
            for start in range(0, len(rows), _ROWS_A_BATCH)
            for row in rows[start : start + _ROWS_A_BATCH].tolist()
        )

    def __bool__(self) -> bool:
        return self.population > 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._cells.same_as(other._cells)

    def __hash__(self) -> int:
        if isinstance(word := self._compact(), WordCells) and word.bits:
            return hash((word.bits, word.x, word.y))
        small = self.population * self.dimensions <= _MAX_HASHED
        return hash((self.population, self.bounds, tuple(self) if small else None))

    def __le__(self, other: "Pattern") -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        self._check_combines(other)
        return editing.is_subset(self._cells, other._cells)

    def __lt__(self, other: "Pattern") -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self <= other and self.population < other.population

    def __or__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, editing.union)

    def __and__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, editing.intersection)

    def __sub__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, editing.difference)

    def __xor__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, editing.symmetric_difference)

    def __repr__(self) -> str:
        return f"<Pattern of {brief(self.population)} cells in {self.dimensions} dimensions>"

    def __str__(self) -> str:
        """The picture, if it fits on a screen."""
        if self.bounds is None or self.dimensions > _PRINTED_AXES:
            return repr(self)
        width, *others = lengths(self.bounds)
        if width > _PRINTED_WIDTH or math.prod(others) > _PRINTED_ROWS:
            return repr(self)
        if self.dimensions == 2 and self._cells.top_state == 1:
            return writing.to_text(Document(self._cells), "picture").rstrip("\n")
        from .._formats.plain.printout import framed, used_layers

        return "\n".join(framed(self._cells, self.bounds[:2], used_layers(self._cells)))

    def _repr_html_(self) -> str:
        from .._drawing.images import document_html

        return document_html(Document(self._cells), "Pattern")

    def _repr_png_(self) -> bytes:
        from .._drawing.images import document_png

        return document_png(Document(self._cells), "Pattern")

    def _axis(self, axis: int) -> int:
        number = whole_number(axis, "An axis")
        if not 0 <= number < self.dimensions:
            raise BadValueError(
                f"The axes are 0 (x) to {self.dimensions - 1}, not {brief(number)}."
            )
        return number

    def _box(self) -> Box:
        return self.bounds or (range(0),) * self.dimensions

    def _compact(self) -> Cells:
        """The cells, kept from now on as one integer if they fit it, for loops of small edits."""
        self._cells = WordCells.of(self._cells) or self._cells
        return self._cells

    def _with(self, cells: Cells) -> "Pattern":
        """Other cells under the same rule."""
        return self._of(cells, self._rule, self._background)

    def _document(self) -> Document:
        return Document(self._cells, self._rule, background=self._background)

    def _write(self, write: Callable[[Document, bool], T], rule: Rule | str | None) -> T:
        """A rule that the caller gives must be kept. The pattern's own is kept where it can be."""
        if rule is not None:
            start = choose_start(self._document(), rule=rule)
            return write(Simulation(start).document(), True)
        if self._rule is not None:
            with suppress(BadValueError):
                start = choose_start(self._document(), self.dimensions)
                return write(Simulation(start).document(), False)
        return write(Document(self._cells), False)

    def _cell(self, cell: object) -> Cell | None:
        if isinstance(cell, np.ndarray):
            cell = cell.tolist()
        if not isinstance(cell, tuple | list) or len(cell) != self.dimensions:
            return None
        whole = all(isinstance(value, int | np.integer) for value in cell)
        return tuple(map(int, cell)) if whole else None

    def _piece(self, piece: "Pattern | str") -> Cells:
        """A flat piece stands in any layer, so it is given the axes that it lacks."""
        cells = Pattern(piece)._cells
        if cells.dimensions <= self.dimensions:
            return in_dimensions(cells, self.dimensions)
        self._check_combines(self._of(cells))
        return cells

    def _sought(self, piece: "Pattern | str") -> Cells:
        cells = self._piece(piece)
        if cells.bounds is None:
            raise BadValueError("The piece to find has no cells, so it would stand everywhere.")
        return cells

    def _check_combines(self, other: "Pattern") -> None:
        if self.dimensions != other.dimensions and self and other:
            raise BadValueError(
                f"Patterns in {self.dimensions} and {other.dimensions} dimensions do not combine."
            )

    def _combine(self, other: object, operation: Callable[[Cells, Cells], Cells]) -> "Pattern":
        if not isinstance(other, Pattern):
            return NotImplemented  # type: ignore[no-any-return]
        ours, theirs = self._compact(), other._compact()
        if ours.dimensions != theirs.dimensions:
            self._check_combines(other)
            if theirs.population:
                ours = CellList.empty(theirs.dimensions)
            else:
                theirs = CellList.empty(ours.dimensions)
        return (self if self._rule else other)._with(operation(ours, theirs))
