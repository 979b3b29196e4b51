"""The outside of a set of unit cubes, as triangles.

Where two cubes share only an edge, four faces would meet on it, and slicers call such a surface
broken. So each cube draws the middle of that edge in by a hair, and every edge has two faces.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.memory import Memory
from ..._cells import States
from ..._cells.algebra import among

_BYTES_A_FACE = 1200  # with what the mesh library needs to write it
_UNMOVED = 13  # the middle of the 3x3x3 ways to be drawn in


class Triangles(NamedTuple):
    """Triangles run anticlockwise, seen from outside. Cubes of one state share their points."""

    points: NDArray[np.float64]
    states: States
    triangles: NDArray[np.intp]


def surface_of(rows: NDArray[np.int64], states: States, size: tuple[int, ...]) -> Triangles:
    """`rows` are sorted by z, y and x, from 0 up to `size`."""
    # A point is one number: z, y and x in half cells from -1, how it is drawn in, and its state.
    shape = (*(2 * length + 3 for length in size[::-1]), 27, 256)
    strides = np.cumprod(shape[:0:-1])
    half, drawn = strides[1:], 256 * np.array([1, 3, 9])
    centres = (2 * rows + 2) @ half + 256 * _UNMOVED
    units = np.eye(3, dtype=np.int64)
    faces = 0
    triangles = []
    for axis, sign in product(range(3), (1, -1)):
        normal, u, v = sign * units[axis], units[axis - 2], sign * units[axis - 1]
        exposed = ~among(centres + 2 * normal @ half, centres)
        faces += int(exposed.sum())
        Memory().require(_BYTES_A_FACE * faces, "The mesh")
        cubes = centres[exposed]
        middles = cubes + normal @ half + states[exposed]
        sides = (u, v, -u, -v)
        # Side k runs from corner k to the next.
        corners = [middles + (side + sides[k - 1]) @ half for k, side in enumerate(sides)]
        shared = [
            among(cubes + 2 * (normal + side) @ half, centres)
            & ~among(cubes + 2 * side @ half, centres)
            for side in sides
        ]
        fanned = np.any(shared, axis=0)
        triangles += [_where(~fanned, corners[0], corners[k], corners[k + 1]) for k in (1, 2)]
        for k, side in enumerate(sides):
            start, end = corners[k], corners[(k + 1) % 4]
            notch = middles + side @ half - (normal + side) @ drawn
            triangles.append(_where(fanned & ~shared[k], middles, start, end))
            triangles.append(_where(shared[k], middles, start, notch))
            triangles.append(_where(shared[k], middles, notch, end))
    numbers, corner_points = np.unique(np.concatenate(triangles), return_inverse=True)
    z, y, x, way, state = np.unravel_index(numbers, shape)
    hair = max(2.0**-10, 2.0 ** (max(size).bit_length() - 22))
    inward = np.column_stack([way % 3, way // 3 % 3, way // 9]) - 1
    points = (np.column_stack([x, y, z]) - 1) / 2 + hair * inward
    return Triangles(points, state.astype(np.uint8), corner_points.reshape(-1, 3))


def _where(wanted: NDArray[Any], *corners: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack([corner[wanted] for corner in corners])
