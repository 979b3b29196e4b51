"""Cells as shaded cubes, seen from above and to one side, with z upward."""

import numpy as np
from numpy.typing import NDArray

from .scene import BLACK, WHITE, Colour, Point, Polygon, Scene, Stamps, Theme, distance_out, mix

MOST_CUBES_A_SIDE = 64
# Where a step along x, y and z goes on the page. No two cubes hide each other exactly.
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


def face_colours(hue: Colour) -> tuple[Colour, Colour, Colour]:
    return mix(hue, WHITE, 0.34), hue, mix(hue, BLACK, 0.3)


def cubes_span(size: tuple[int, ...]) -> float:
    """The longer side of the picture of a box, in cube edges."""
    return float((np.array(size) @ abs(_AXES)).max()) + 1


def cube_scene(voxels: NDArray[np.bool_], scale: int, theme: Theme) -> Scene:
    """Lay out `voxels[z, y, x]` above their shadow, `scale` pixels to a cube's edge."""
    axes = np.rint(_AXES * max(scale, 3)).astype(np.int64)
    depth = len(voxels)
    size = np.array(voxels.shape[::-1]) + np.array([0, 0, 1])  # the floor is one cube down
    origin = -size @ np.minimum(axes, 0)
    width, height = (size @ abs(axes)).tolist()
    scene = Scene(width + 1, height + 1, theme.paper)
    scene.shapes.append(Polygon(_points(origin + (_FLOOR * size) @ axes), theme.tile))

    def stamp(
        faces: NDArray[np.float64], colours: tuple[Colour, ...], layer: NDArray[np.bool_], z: int
    ) -> None:
        corners = np.rint(faces @ axes).astype(np.int64)
        top_left = corners.min(axis=(0, 1))
        figure = tuple(map(Polygon, map(_points, corners - top_left), colours))
        y, x = np.nonzero(layer)
        places = origin + top_left + np.column_stack([x, y, np.full_like(x, z)]) @ axes
        scene.shapes.append(Stamps(figure, places))

    stamp(_FLOOR[None] * 0.9, (shadow_colour(theme),), np.any(voxels, axis=0), 0)
    visible = voxels.copy()
    visible[:-1, :-1, :-1] &= ~(voxels[1:, :-1, :-1] & voxels[:-1, 1:, :-1] & voxels[:-1, :-1, 1:])
    for z, layer in enumerate(visible):
        stamp(_FACES * 0.9, face_colours(theme.hue(distance_out(z, depth))), layer, z + 1)
    return scene


def shadow_colour(theme: Theme) -> Colour:
    return mix(theme.tile, theme.muted, 0.22)


def _points(corners: NDArray[np.int64]) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in corners.tolist())
