"""Checks on the arrays that a symmetric form is saved as."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._space import MAX_DIMENSIONS, Cell

SavedArrays = Mapping[str, NDArray[Any]]

_FARTHEST = 2**60


def insist(condition: object, fault: str) -> None:
    if not condition:
        raise BadValueError(f"The saved cells are damaged: {fault}.")


def array_in(arrays: SavedArrays, name: str, dtype: type, axes: int) -> NDArray[Any]:
    """The array of that name, type and number of axes, in this machine's byte order."""
    insist(name in arrays, f"the array '{name}' is missing")
    array = arrays[name]
    fits = array.dtype.newbyteorder("=") == dtype and array.ndim == axes
    insist(fits, f"the array '{name}' has the wrong type or shape")
    return np.ascontiguousarray(array, dtype)


def header(axes: int, origin: Cell) -> NDArray[np.int64]:
    """The number of added axes, then the x and y at which the planes start."""
    return np.array([axes, *origin], np.int64)


def read_header(arrays: SavedArrays) -> tuple[int, Cell]:
    numbers = array_in(arrays, "header", np.int64, 1).tolist()
    insist(len(numbers) == 3, "the header is not three numbers")
    axes, *origin = numbers
    insist(0 <= axes <= MAX_DIMENSIONS - 2, "the number of dimensions is out of range")
    insist(max(map(abs, origin)) < _FARTHEST, "the position is out of range")
    return axes, tuple(origin)
