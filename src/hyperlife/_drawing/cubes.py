"""Cells as shaded cubes, seen from above and to one side, with z upward."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.text import brief
from .._space import Box, axis_name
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
# Where a step along x, y and z goes on the paper. No two cubes hide each other exactly.
_AXES = np.array([(0.87, 0.22), (-0.5, 0.39), (0.0, -0.89)])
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


def cubes_span(size: tuple[int, ...]) -> float:
    """The longer side of the picture of a box, in cube edges."""
    return float((np.array(size) @ abs(_AXES)).max()) + 1


def cube_scene(voxels: NDArray[np.uint8], box: Box, scale: int, colouring: Colouring) -> Scene:
    """Lay out the states `voxels[z, y, x]` above their shadow, `scale` pixels to a cube's edge."""
    theme, axes = colouring.theme, np.rint(_AXES * max(scale, 3)).astype(np.int64)
    depth = len(voxels)
    size = np.array(voxels.shape[::-1]) + np.array([0, 0, 1])  # the floor is one cube down
    ends = [(brief(axis.start), brief(axis.stop - 1)) for axis in box]
    beside = 20 + max(text_width(f"z={end}", _LABEL_SIZE) for pair in ends for end in pair)
    origin = -size @ np.minimum(axes, 0) + (beside, _LABEL_SIZE)
    width, height = (size @ abs(axes)).tolist()
    scene = Scene(width + 2 * beside, height + 4 * _LABEL_SIZE, theme.paper)
    scene.elements.append(Polygon(_points(origin + (_FLOOR * size) @ axes), theme.tile))
    scene.elements += _rulers(origin, axes, size, ends, theme)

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
    origin: PixelArray,
    axes: PixelArray,
    size: PixelArray,
    ends: list[tuple[str, str]],
    theme: Theme,
) -> Iterator[Element]:
    """An arrow along the near edge of each axis, with its first and last coordinate."""
    across, deep, tall = size.tolist()
    edges = (
        ((0, deep, 0), (across, deep, 0), (-8, 7), (-6, 13), "end"),
        ((across, 0, 0), (across, deep, 0), (12, 3), (7, 8), "start"),
        ((0, deep, 1), (0, deep, tall), (-9, 0), (-7, 4), "end"),
    )
    for axis, (first, last, away, to_label, anchor) in enumerate(edges):
        start, end = origin + np.array([first, last]) @ axes + away
        tail, tip = _points(np.array([start, end]))
        yield from arrow(tail, tip, theme.muted)
        inward = axes[axis] // 2
        labels = [(end - inward, f"{axis_name(axis)}={ends[axis][1]}")]
        if np.hypot(*(end - start - 2 * inward)) > 3 * _LABEL_SIZE:
            labels.append((start + inward, ends[axis][0]))
        for at, text in labels:
            side: Anchor = "end" if anchor == "end" else "start"
            yield Text(_points(np.array([at + to_label]))[0], text, _LABEL_SIZE, theme.muted, side)


def shadow_colour(theme: Theme) -> Colour:
    return mix(theme.tile, theme.muted, 0.22)


def _points(corners: PixelArray) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in corners.tolist())
