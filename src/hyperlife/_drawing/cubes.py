"""Cells as shaded cubes, seen from above and to one side, with z upward."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.text import brief
from .._space import Box, axis_name, lengths
from .look import USUAL_ELEVATION, Look
from .scene import (
    BLACK,
    WHITE,
    Anchor,
    Colour,
    Colouring,
    Element,
    Legend,
    Point,
    Polygon,
    Scene,
    Stamps,
    Text,
    Theme,
    arrow,
    distance_out,
    evenly,
    mix,
    text_width,
)

Faces = tuple[Colour, ...]
PixelArray = NDArray[np.int64]

_LABEL_SIZE = 12
_MOST_HUES_IN_A_KEY = 5
MOST_CUBES_A_SIDE = 64
_USUAL_TURN = 30  # degrees, at which no two cubes hide each other exactly
# The top, front and right faces of a unit cube.
_FACES = np.array(
    [
        [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],
        [(0, 1, 0), (1, 1, 0), (1, 1, 1), (0, 1, 1)],
        [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
    ]
)
_FLOOR = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])


@cache
def face_colours(hue: Colour) -> Faces:
    return mix(hue, WHITE, 0.34), hue, mix(hue, BLACK, 0.3)


class _Ruler(NamedTuple):
    axis: int
    cells: range
    is_reversed: bool = False


def cube_side(box: Box) -> int:
    """How many cells a cube stands for, along each axis."""
    return 1 << ((max(lengths(box)[:3]) - 1) // MOST_CUBES_A_SIDE).bit_length()


def cubes_span(size: tuple[int, ...], look: Look) -> float:
    """The longer side of the picture of a box, in cube edges."""
    quarters, axes = _projection(look)
    x, y, z = size
    return float((np.array((y, x, z) if quarters % 2 else size) @ abs(axes)).max()) + 1


def _projection(look: Look) -> tuple[int, NDArray[np.float64]]:
    """Whole quarter turns, and after them, where a step along each axis goes on the paper."""
    turn, elevation = look.angle or (0, USUAL_ELEVATION)
    quarters, rest = divmod((turn + _USUAL_TURN) % 360, 90)
    (sin, cos), (rise, flat) = (
        (math.sin(angle), math.cos(angle)) for angle in map(math.radians, (rest, elevation))
    )
    return int(quarters), np.array([(cos, sin * rise), (-sin, cos * rise), (0, -flat)])


def cube_scene(
    voxels: NDArray[np.uint8], box: Box, scale: int, colouring: Colouring, look: Look
) -> Scene:
    """Lay out the states `voxels[z, y, x]` above their shadow, `scale` pixels to a cube's edge."""
    quarters, steps = _projection(look)
    theme, axes = colouring.theme, np.rint(steps * max(scale, 3)).astype(np.int64)
    rulers = [_Ruler(*each) for each in enumerate(box)]
    for _ in range(quarters):
        voxels = voxels.transpose(0, 2, 1)[:, :, ::-1]
        rulers[:2] = rulers[1]._replace(is_reversed=not rulers[1].is_reversed), rulers[0]
    depth = len(voxels)
    size = np.array(voxels.shape[::-1]) + np.array([0, 0, 1])  # the floor is one cube down
    widest = max(
        text_width(f"z={brief(end)}", _LABEL_SIZE) for axis in box for end in (axis[0], axis[-1])
    )
    beside, above, below = (1, 1, 1) if look.bare else (20 + widest, _LABEL_SIZE, 3 * _LABEL_SIZE)
    origin = -size @ np.minimum(axes, 0) + (beside, above)
    width, height = (size @ abs(axes)).tolist()
    scene = Scene(width + 2 * beside, above + height + below, theme.paper)
    scene.elements.append(Polygon(_points(origin + (_FLOOR * size) @ axes), theme.tile))
    if not look.bare:
        scene.elements += _rulers(origin, axes, size, rulers, theme)

    def stamp(
        faces: NDArray[np.float64], colours: list[Faces], layer: NDArray[Any], z: int
    ) -> None:
        corners = np.rint(faces @ axes).astype(np.int64)
        top_left = corners.min(axis=(0, 1))
        outlines = list(map(_points, corners - top_left))
        y, x = np.nonzero(layer)
        states, which = np.unique(layer[y, x], return_inverse=True)
        glyphs = tuple(tuple(map(Polygon, outlines, colours[state])) for state in states.tolist())
        places = origin + top_left + np.column_stack([x, y, np.full_like(x, z)]) @ axes
        scene.elements.append(Stamps(glyphs, np.column_stack([places, which])))

    solid = voxels != 0
    stamp(_FLOOR[None] * 0.9, [(), (shadow_colour(theme),)], np.any(solid, axis=0), 0)
    visible = voxels.copy()
    visible[:-1, :-1, :-1] *= ~(solid[1:, :-1, :-1] & solid[:-1, 1:, :-1] & solid[:-1, :-1, 1:])
    for z, layer in enumerate(visible):
        colours = colouring.states or (theme.tile, theme.hue(distance_out(z, depth)))
        stamp(_FACES * 0.9, list(map(face_colours, colours)), layer, z + 1)
    return scene


def layer_key(layers: range, side: int, theme: Theme) -> Legend:
    """What the colours say about z, where a cube stands for `side` layers."""
    if (count := -(-len(layers) // side)) == 1:
        return []
    key = []
    for row in evenly(range(count // 2, count), _MOST_HUES_IN_A_KEY):
        mirrored = " and ".join(brief(layers[at * side]) for at in sorted({count - 1 - row, row}))
        key.append((theme.hue(distance_out(row, count)), f"z={mirrored}"))
    return key


def _rulers(
    origin: PixelArray, axes: PixelArray, size: PixelArray, rulers: list[_Ruler], theme: Theme
) -> Iterator[Element]:
    """An arrow along the near edge of each axis, with its first and last coordinate."""
    across, deep, tall = size.tolist()
    edges = (
        ((0, deep, 0), (across, deep, 0), (-8, 7), (-6, 13), "end"),
        ((across, 0, 0), (across, deep, 0), (12, 3), (7, 8), "start"),
        ((0, deep, 1), (0, deep, tall), (-9, 0), (-7, 4), "end"),
    )
    for (first, last, away, to_label, anchor), step, ruler in zip(edges, axes, rulers, strict=True):
        if not step.any():  # it points at the viewer
            continue
        sign = -1 if ruler.is_reversed else 1
        start, end = (origin + np.array([first, last]) @ axes + away)[::sign]
        tail, tip = _points(np.array([start, end]))
        yield from arrow(tail, tip, theme.muted)
        inward = sign * step // 2
        labels = [(end - inward, f"{axis_name(ruler.axis)}={brief(ruler.cells[-1])}")]
        if np.hypot(*(end - start - 2 * inward)) > 3 * _LABEL_SIZE:
            labels.append((start + inward, brief(ruler.cells[0])))
        for at, text in labels:
            side: Anchor = "end" if anchor == "end" else "start"
            yield Text(_points(np.array([at + to_label]))[0], text, _LABEL_SIZE, theme.muted, side)


def shadow_colour(theme: Theme) -> Colour:
    return mix(theme.tile, theme.muted, 0.22)


def _points(corners: PixelArray) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in corners.tolist())
