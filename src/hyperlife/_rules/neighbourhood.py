"""Which cells a cell looks at, and how much each one counts."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import NDArray

from .._space import Cell

MAX_RANGE = 500


class _Shape(NamedTuple):
    dimensions: int | None  # None means any number
    # The weight at an offset, given the range. Coordinates are integers, or arrays of them.
    weight: Callable[..., Any]


def _on_axes(r: int, x: Any, y: Any) -> Any:
    return (x == 0) | (y == 0)


def _tripod(r: int, x: Any, y: Any) -> Any:
    return (x == 0) & (y <= 0) | (y == 0) & (x <= 0) | (x == y) & (x > 0)


def _hexahedral(r: int, x: Any, y: Any, z: Any) -> Any:
    return (abs(x) + abs(y) + abs(z) == 1) | (x + y + z == 0)


SHAPES = {
    "Moore": _Shape(None, lambda r, *at: 1),
    "von Neumann": _Shape(None, lambda r, *at: sum(map(abs, at)) <= r),
    "hexagonal": _Shape(2, lambda r, x, y: abs(x - y) <= r),
    "circular": _Shape(2, lambda r, x, y: x * x + y * y <= r * r + r),
    "Euclidean": _Shape(2, lambda r, x, y: x * x + y * y <= r * r),
    "cross": _Shape(2, _on_axes),
    "saltire": _Shape(2, lambda r, x, y: abs(x) == abs(y)),
    "star": _Shape(2, lambda r, x, y: _on_axes(r, x, y) | (abs(x) == abs(y))),
    "hash": _Shape(2, lambda r, x, y: (abs(x) == 1) | (abs(y) == 1)),
    "checkerboard": _Shape(2, lambda r, x, y: (x + y) % 2),
    "aligned checkerboard": _Shape(2, lambda r, x, y: (x + y + 1) % 2),
    "asterisk": _Shape(2, lambda r, x, y: _on_axes(r, x, y) | (x == y)),
    "tripod": _Shape(2, _tripod),
    "horizontal": _Shape(2, lambda r, x, y: y == 0),
    "Gaussian": _Shape(2, lambda r, x, y: (r + 1 - abs(x)) * (r + 1 - abs(y))),
    "edge": _Shape(3, lambda r, *at: sum(map(abs, at)) == 2),
    "corner": _Shape(3, lambda r, *at: sum(map(abs, at)) == 3),
    "hexahedral": _Shape(3, _hexahedral),
}


class Neighbourhood(NamedTuple):
    """One of `SHAPES`, or "weighted". A cell is never its own neighbour."""

    shape: str = "Moore"
    range: int = 1
    # Of a "weighted" shape: one for each cell of the square, in reading order. The centre's is 0.
    weights: tuple[int, ...] = ()

    @property
    def dimensions(self) -> int | None:
        """The only number of dimensions that it has a meaning in, or None for any."""
        return 2 if self.weights else SHAPES[self.shape].dimensions

    def weight(self, offset: Cell) -> int:
        """How much the cell at this offset counts, which is 0 for one that is no neighbour."""
        r = self.range
        if not any(offset) or max(map(abs, offset)) > r:
            return 0
        if self.weights:
            return self.weights[(offset[1] + r) * (2 * r + 1) + offset[0] + r]
        return int(SHAPES[self.shape].weight(r, *offset))

    def offsets(self, dimensions: int) -> tuple[Cell, ...]:
        """The neighbours, in reading order."""
        if self == VON_NEUMANN:  # without a search of 3^d cells
            steps = [(-1, axis) for axis in reversed(range(dimensions))]
            steps += [(1, axis) for axis in range(dimensions)]
            return tuple((0,) * axis + (by,) + (0,) * (dimensions - axis - 1) for by, axis in steps)
        block = product(range(-self.range, self.range + 1), repeat=dimensions)
        return tuple(offset[::-1] for offset in block if self.weight(offset[::-1]))

    def size(self, dimensions: int) -> int:
        """How many neighbours a cell has."""
        if self.shape == "Gaussian":
            return (2 * self.range + 1) ** 2 - 1
        return sum(map(bool, self.weights)) if self.weights else self.extremes(dimensions)[1]

    @lru_cache(64)  # noqa: B019
    def extremes(self, dimensions: int) -> tuple[int, int]:
        """The least and the greatest count."""
        r = self.range
        if self.shape == "Moore":
            return 0, (2 * r + 1) ** dimensions - 1
        if self.shape == "von Neumann":
            axes = range(1, min(r, dimensions) + 1)
            return 0, sum(2**k * math.comb(dimensions, k) * math.comb(r, k) for k in axes)
        if self.weights:
            return sum(min(w, 0) for w in self.weights), sum(max(w, 0) for w in self.weights)
        if r == 1:
            return 0, sum(map(self.weight, self.offsets(dimensions)))
        block = self.weight_block(dimensions)
        return 0, int(block.sum() - block[(r,) * dimensions])

    def weight_block(self, dimensions: int) -> "NDArray[Any]":
        """The weights as an array. The centre has whatever weight continues the shape."""
        import numpy as np

        r = self.range
        if self.weights:
            return np.array(self.weights, np.int32).reshape(2 * r + 1, -1)
        axes = np.ogrid[(slice(-r, r + 1),) * dimensions]
        weights = SHAPES[self.shape].weight(r, *axes[::-1])
        return np.broadcast_to(weights, (2 * r + 1,) * dimensions).astype(np.int32)

    def __str__(self) -> str:
        reach = f" of range {self.range}" * (self.range > 1)
        return f"the {self.shape} neighbourhood{reach}"


MOORE = Neighbourhood()
VON_NEUMANN = Neighbourhood("von Neumann")
HEXAGONAL = Neighbourhood("hexagonal")
