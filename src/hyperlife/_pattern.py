"""Patterns: immutable sets of cells."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._base.errors import BadValueError
from ._base.text import brief, quoted, whole_number
from ._cells import Bitmap, CellList, Cells, Coordinates, place
from ._cells.listed import Keys
from ._space import Box, Cell, board_size, dimension_count, hull, lengths

_MAX_ARRAY_AXES = 64
_MAX_HASHED = 10_000
_ROWS_A_BATCH = 4096


class Pattern:
    """An immutable, hashable set of live cells, each a tuple `(x, y, z, ...)`."""

    __slots__ = ("_cells",)

    def __init__(self, cells: Iterable[Sequence[int]] = ()) -> None:
        self._cells: Cells = _from_tuples(cells, None)

    @classmethod
    def _of(cls, cells: Cells) -> "Pattern":
        pattern = cls.__new__(cls)
        pattern._cells = cells
        return pattern

    @classmethod
    def from_cells(cls, cells: Iterable[Sequence[int]], dimensions: int | None = None) -> "Pattern":
        """The given cells. With `dimensions`, added axes are 0."""
        return cls._of(_from_tuples(cells, dimensions))

    @classmethod
    def from_array(cls, array: ArrayLike) -> "Pattern":
        """The ones of an array of zeros and ones, indexed `[..., z, y, x]`."""
        return cls._of(Bitmap.of(binary_array(array)))

    @classmethod
    def random(
        cls, size: Sequence[int], density: float = 0.5, seed: int | None = None
    ) -> "Pattern":
        """A soup of `size=(W, H, ...)`. A seed gives the same cells on every machine."""
        size = board_size(size)
        if not 1 <= len(size) <= _MAX_ARRAY_AXES:
            raise BadValueError(f"A soup has 1 to {_MAX_ARRAY_AXES} axes, not {len(size)}.")
        if not isinstance(density, int | float | np.integer | np.floating) or not 0 <= density <= 1:
            raise BadValueError(f"A density lies between 0 and 1, not {quoted(str(density))}.")
        seed = None if seed is None else whole_number(seed, "A seed", least=0)
        return cls._of(Bitmap.random(size, float(density), seed))

    @property
    def population(self) -> int:
        """How many cells live."""
        return self._cells.population

    @property
    def dimensions(self) -> int:
        """How many coordinates a cell has."""
        return self._cells.dimensions

    @property
    def bounds(self) -> tuple[range, ...] | None:
        """One range an axis, x first, or None when there are no cells."""
        return self._cells.bounds

    def to_array(self, bounds: Sequence[range | int] | None = None) -> NDArray[np.uint8]:
        """Zeros and ones, indexed `[..., z, y, x]`, over `bounds` or the pattern's own.

        An integer in place of a range picks one slice, and the array lacks that axis.
        """
        if bounds is None:
            bounds = self.bounds or (range(0),) * self.dimensions
        box, shape = window_of(bounds, self.dimensions)
        return self._cells.window(box).view(np.uint8).reshape(shape)

    def shift(self, *offset: int) -> "Pattern":
        """The pattern moved by `(dx, dy, ...)`. Axes left out stay put."""
        if len(offset) > self.dimensions:
            raise BadValueError(
                f"A pattern in {self.dimensions} dimensions cannot move along {len(offset)} axes."
            )
        steps = tuple(whole_number(step, "A shift") for step in offset)
        return self._of(place(self._cells, steps + (0,) * (self.dimensions - len(steps))))

    def rotate(self, turns: int = 1, axes: tuple[int, int] = (0, 1)) -> "Pattern":
        """Quarter turns about the origin, clockwise as drawn: `(x, y)` goes to `(-y, x)`."""
        if not isinstance(axes, Sequence) or len(axes) != 2 or axes[0] == axes[1]:
            raise BadValueError("A rotation needs two different axes, like (0, 1).")
        first, second = map(self._axis, axes)
        rows = self._cells.coordinates().copy()
        for _ in range(whole_number(turns, "The number of turns") % 4):
            rows[:, first], rows[:, second] = -rows[:, second], rows[:, first].copy()
        return self._of(CellList.of(rows))

    def flip(self, axis: int = 0) -> "Pattern":
        """The mirror image in which one coordinate, x by default, changes sign."""
        rows = self._cells.coordinates().copy()
        rows[:, self._axis(axis)] *= -1
        return self._of(CellList.of(rows))

    def __contains__(self, cell: object) -> bool:
        if isinstance(cell, np.ndarray):
            cell = cell.tolist()
        if not isinstance(cell, tuple | list) or len(cell) != self.dimensions:
            return False
        if not all(isinstance(value, int | np.integer) for value in cell):
            return False
        return self._cells.contains(tuple(map(int, cell)))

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
        small = self.population * self.dimensions <= _MAX_HASHED
        return hash((self.population, self.bounds, tuple(self) if small else None))

    def __or__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, np.union1d)

    def __and__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, np.intersect1d)

    def __sub__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, lambda ours, theirs: ours[~_among(ours, theirs)])

    def __xor__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, np.setxor1d)

    def __repr__(self) -> str:
        return f"<Pattern of {brief(self.population)} cells in {self.dimensions} dimensions>"

    def _repr_html_(self) -> str:
        from ._drawing.notebook import cells_html

        return cells_html(self._cells)

    def _axis(self, axis: int) -> int:
        number = whole_number(axis, "An axis")
        if not 0 <= number < self.dimensions:
            raise BadValueError(
                f"The axes are 0 (x) to {self.dimensions - 1}, not {brief(number)}."
            )
        return number

    def _combine(
        self, other: object, operation: Callable[[Coordinates, Coordinates], Coordinates]
    ) -> "Pattern":
        if not isinstance(other, Pattern):
            return NotImplemented  # type: ignore[no-any-return]
        filled = [pattern for pattern in (self, other) if pattern]
        if len({pattern.dimensions for pattern in filled}) > 1:
            raise BadValueError(
                f"Patterns in {self.dimensions} and {other.dimensions} dimensions do not combine."
            )
        boxes = [pattern.bounds for pattern in filled if pattern.bounds]
        if not boxes:
            return self
        keys = Keys(hull(boxes[0], boxes[-1]))
        ours, theirs = (
            keys.encode(pattern._cells.coordinates()) if pattern else np.empty(0, keys.dtype)
            for pattern in (self, other)
        )
        return self._of(CellList(keys.decode(operation(ours, theirs))))


def binary_array(array: ArrayLike) -> NDArray[Any]:
    """The array, checked to hold only zeros and ones."""
    try:
        values = np.asarray(array)
    except ValueError:
        raise BadValueError("The array's rows differ in length.") from None
    if values.ndim == 0 or values.dtype.kind not in "biuf":
        raise BadValueError(
            f"Expected an array of zeros and ones, not {quoted(type(array).__name__)}."
        )
    if values.size and values.dtype.kind != "b":
        whole = values.dtype.kind != "f" or np.array_equal(values, values != 0)
        if not whole or values.min() < 0 or values.max() > 1:
            raise BadValueError(
                "The array holds values other than 0 and 1. "
                "For a list of coordinates, use Pattern.from_cells."
            )
    return values


def window_of(
    bounds: Sequence[range | int], dimensions: int, outer_axes: int = 0
) -> tuple[Box, tuple[int, ...]]:
    """The box that `bounds` picks, and the shape of its array, less any axes to go before."""
    if not isinstance(bounds, Sequence) or len(bounds) != dimensions:
        raise BadValueError(f"Bounds need one range or integer for each of {dimensions} axes.")
    if any(isinstance(axis, range) and axis.step != 1 for axis in bounds):
        raise BadValueError("The ranges of bounds must have a step of 1.")
    picks = (axis if isinstance(axis, range) else whole_number(axis, "A slice") for axis in bounds)
    box = tuple(axis if isinstance(axis, range) else range(axis, axis + 1) for axis in picks)
    shape = [n for n, axis in zip(lengths(box), bounds, strict=True) if isinstance(axis, range)]
    if len(shape) + outer_axes > _MAX_ARRAY_AXES:
        shape[2:] = [length for length in shape[2:] if length != 1]
    if len(shape) + outer_axes > _MAX_ARRAY_AXES or math.prod(n or 1 for n in shape) >= 2**62:
        raise BadValueError("No array can be that large. Give the bounds of a small window.")
    return box, tuple(shape[::-1])


def _among(keys: Coordinates, ordered: Coordinates) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = ordered.searchsorted(keys) < ordered.searchsorted(keys, "right")
    return found


def _from_tuples(cells: Iterable[Sequence[int]], dimensions: int | None) -> Cells:
    rows: Coordinates
    if isinstance(cells, np.ndarray) and cells.ndim == 2 and cells.dtype.kind in "iu":
        rows = np.array(cells)
    else:
        try:
            listed: list[Cell] = [
                tuple(whole_number(value, "A coordinate") for value in cell) for cell in cells
            ]
        except TypeError:
            raise BadValueError("Cells are tuples of whole numbers, like (x, y).") from None
        if not listed:
            return CellList.empty(2 if dimensions is None else dimension_count(dimensions))
        if len(set(map(len, listed))) > 1:
            raise BadValueError("The cells do not all have the same number of coordinates.")
        rows = np.array(listed, object)
    dimension_count(rows.shape[1])
    found = CellList.of(rows)
    return found if dimensions is None else in_dimensions(found, dimension_count(dimensions))


def in_dimensions(cells: Cells, dimensions: int) -> Cells:
    """The cells with added axes at 0."""
    if dimensions < cells.dimensions:
        raise BadValueError(
            f"The pattern has {cells.dimensions} dimensions, so it cannot run in {dimensions}."
        )
    return place(cells, (0,) * dimensions)
