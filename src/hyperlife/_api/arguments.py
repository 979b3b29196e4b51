"""Checks on the text, pickles, cells, arrays and bounds that a caller passes."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._base.arguments import whole_number
from .._base.errors import BadValueError
from .._base.text import quoted
from .._cells import CellList, Cells, Coordinates, place
from .._cells.algebra import MAX_ARRAY_AXES
from .._document import Document
from .._formats.reading import read_named, read_text
from .._rules import Rule
from .._space import Box, Cell, dimension_count, lengths

# For each axis, x first: a span of coordinates, or one coordinate.
Bounds = Sequence[range | slice | int]


def text_document(text: str, rule: Rule | str | None = None) -> Document:
    """What a pattern's text, name or code says. A code may need the rule. No file is opened."""
    is_file_name = re.search(r"\w\.(rle|txt|csv|cells|lif|mc|gz|npy|hyperlife)$", text[-20:])
    if is_file_name and "\n" not in text:
        raise BadValueError(f"{quoted(text)} is not a pattern. Use load() for a file.")
    return read_named(text, rule) or read_text(text)


def unpickled(data: bytes) -> Document:
    """A pickle holds a `.hyperlife` file, so that it depends on no private name."""
    from .._formats.binary import native

    return native.read(data, "The pickle")


def converted(states: NDArray[Any], dtype: DTypeLike | None, copy: bool | None) -> NDArray[Any]:
    """A new array of states as NumPy's `__array__` asks for it."""
    if copy is False:
        raise BadValueError("The cells cannot be had as an array without a copy.")
    return np.asarray(states, dtype)


def state_array(array: ArrayLike) -> NDArray[Any]:
    """A caller's array, checked to hold only whole numbers from 0 to 255."""
    try:
        values = np.asarray(array)
    except ValueError:
        raise BadValueError("The array's rows differ in length.") from None
    if values.ndim == 0 or values.dtype.kind not in "biuf":
        raise BadValueError(
            f"Expected an array of zeros and ones or states, not {quoted(type(array).__name__)}."
        )
    if values.size and not np.can_cast(values.dtype, np.uint8):
        whole = values.dtype.kind != "f" or np.array_equal(values, np.floor(values))
        if not whole or values.min() < 0 or values.max() > 255:
            raise BadValueError(
                "The array holds values other than states, which are whole numbers from 0 to 255. "
                "For a list of coordinates, use Pattern.from_cells."
            )
    return values


def box_of(bounds: Bounds, dimensions: int, whole: Callable[[], Box]) -> Box:
    """The box that a caller's bounds pick. The open end of a slice is that of `whole()`."""
    if not isinstance(bounds, Sequence) or len(bounds) != dimensions:
        raise BadValueError(
            f"Bounds need one range, slice or integer for each of {dimensions} axes."
        )
    box, frame = [], None
    for number, axis in enumerate(bounds):
        if not isinstance(axis, range | slice):
            at = whole_number(axis, "An axis of the bounds that is no range")
            axis = range(at, at + 1)
        if axis.step not in (1, None):
            raise BadValueError("The ranges of bounds must have a step of 1.")
        start, stop = axis.start, axis.stop
        if start is None or stop is None:
            frame = frame or whole()
            start = frame[number].start if start is None else start
            stop = frame[number].stop if stop is None else stop
        box.append(range(*(whole_number(end, "The end of a slice") for end in (start, stop))))
    return tuple(box)


def window_of(
    bounds: Bounds | None, dimensions: int, whole: Callable[[], Box], outer_axes: int = 0
) -> tuple[Box, tuple[int, ...]]:
    """The box that `bounds` picks, and the shape of its array, less any axes to go before."""
    bounds = whole() if bounds is None else bounds
    box = box_of(bounds, dimensions, whole)
    picks = zip(lengths(box), bounds, strict=True)
    shape = [length for length, axis in picks if isinstance(axis, range | slice)]
    if len(shape) + outer_axes > MAX_ARRAY_AXES:
        shape[2:] = [length for length in shape[2:] if length != 1]
    if len(shape) + outer_axes > MAX_ARRAY_AXES or math.prod(n or 1 for n in shape) >= 2**62:
        raise BadValueError("No array can be that large. Give the bounds of a small window.")
    return box, tuple(shape[::-1])


def from_tuples(cells: Iterable[Sequence[int]], dimensions: int | None) -> Cells:
    """A caller's cells. With `dimensions`, added axes are 0."""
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
