"""Samples laid out as a scene: one plane, layers side by side, or cubes."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.text import brief
from .._rules.transition import Colour
from .._space import Box, Cell, Space, axis_name, lengths
from .colours import BLACK, WHITE, Theme, distance_out, mix
from .look import USUAL_ELEVATION, Look
from .sampling import Tones, cube_side, four_axes
from .scene import (
    Anchor,
    Element,
    LayerImage,
    Legend,
    Point,
    Polygon,
    Polyline,
    Scene,
    Stamps,
    Text,
    evenly,
    hexagon_middle,
    hexagons_span,
    text_width,
)

Faces = tuple[Colour, ...]
PixelArray = NDArray[np.int64]

_SHORTEST_SIDE = 4  # on less, a step forward cannot be told from a step back
_LABEL_SIZE = 12
_LABEL_ROOM = 20
_LONGEST_ROW = 9
_ARROW_ROOM = 20
_SMALLEST_RULED_CELL = 5
_MOST_HUES_IN_A_KEY = 5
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


class Brush(NamedTuple):
    """How one frame's samples are drawn."""

    theme: Theme
    # Each state's colour, unless cells are coloured by their layer.
    states: tuple[Colour, ...]
    # Otherwise a sample is a tone, which tells how many cells differ from the background.
    are_samples_states: bool
    background: int
    scale: int
    is_ruled: bool
    is_hexagonal: bool

    def layer(self, at: Point, tones: Tones, distance: float, is_faint: bool = False) -> LayerImage:
        """One that is so far out from the middle layer."""
        paper, ruling = self.theme.paper, None
        dead, live, *others = self.states or (self.theme.tile, self.theme.hue(distance))
        if self.is_ruled and self.scale >= _SMALLEST_RULED_CELL:
            # Paper, unless that would glare between cells on a rule's own dark ground.
            ruling = paper if abs(sum(paper) - sum(dead)) < 200 else mix(dead, paper, 0.14)
        if self.background:
            dead, live = live, dead
        elif is_faint:
            dead = mix(paper, dead, 0.45)
        colours = (dead, live, *others) if self.are_samples_states else _gradient(dead, live)
        return LayerImage(at, tones, self.scale, colours, ruling, self.is_hexagonal)


@cache
def _gradient(dead: Colour, live: Colour) -> tuple[Colour, ...]:
    return tuple(mix(dead, live, tone / 255) for tone in range(256))


class Arrow(NamedTuple):
    """Beside a cell on an edge. The two with as many heads fall on each other when joined."""

    cell: Cell
    outward: Cell
    along: Cell
    heads: int


def joined_edges(space: Space, middle: Cell) -> list[Arrow]:
    """The arrows of the xy plane. Along an endless axis they stand at `middle`."""
    sides = space.sides[:2]
    is_too_small = len(sides) < 2 or any(side and side < _SHORTEST_SIDE for side in sides)
    if space.edges in ("infinite", "dead") or is_too_small:
        return []
    x, y = (side // 2 if side else at for side, at in zip(sides, middle, strict=True))

    def seen(cell: Cell, *steps: Cell) -> Cell:
        place = [sum(parts) for parts in zip(cell, *steps, strict=True)]
        return tuple(space.fold([*place, *[0] * (space.dimensions - 2)])[0][:2])

    def step(start: Cell, end: Cell) -> Cell:
        """Between neighbours, which may lie at opposite ends of the board."""
        gaps = [b - a for a, b in zip(start, end, strict=True)]
        return tuple(gap if abs(gap) <= 1 else -gap // abs(gap) for gap in gaps)

    width, height = sides
    edges = [((x, 0), (0, -1), (1, 0))] * bool(height) + [((0, y), (-1, 0), (0, 1))] * bool(width)
    edges += [((x, height - 1), (0, 1), (1, 0))] if height else []
    arrows: list[Arrow] = []
    for cell, outward, along in edges:
        if all(arrow.outward != outward for arrow in arrows):
            twin, heads = seen(cell, outward), len(arrows) // 2 + 1
            twin_outward = step(seen(cell, outward, outward), twin)
            twin_along = step(twin, seen(cell, outward, along))
            arrows += (
                Arrow(cell, outward, along, heads),
                Arrow(twin, twin_outward, twin_along, heads),
            )
    return arrows


def grid_of(box: Box) -> tuple[int, int]:
    """How many columns and rows of layers show a box. A long row of them is wrapped."""
    across, down = lengths(four_axes(box)[2:4])
    if down > 1 or across <= _LONGEST_ROW:
        return across, down
    rows = max(2, round(math.sqrt(across / 2)))
    return -(-across // rows), rows


def layer_scene(tones: Tones, box: Box, brush: Brush, *, labelled: bool) -> Scene:
    """Lay out `tones[w, z, y, x]`, which covers `box`."""
    theme = brush.theme
    z, w = four_axes(box)[2:4]
    columns, rows = grid_of(box)
    width, height = brush.scale * tones.shape[3], brush.scale * tones.shape[2]
    z_labels = [f"z={brief(at)}" for at in z] if labelled else []
    w_labels = [f"w={brief(at)}" for at in w] if labelled and len(w) > 1 else []
    z_room, w_room = (
        max((text_width(label, _LABEL_SIZE) + 8 for label in labels), default=0)
        for labels in (z_labels, w_labels)
    )
    gap = max(2, min(12, width // 10))
    top = _LABEL_ROOM if z_labels else 0
    if w_labels:
        across, down = width + gap, height + gap
    else:
        across, down = max(width + gap, z_room), height + gap + top
    scene = Scene(
        w_room + (columns - 1) * across + width, top + (rows - 1) * down + height, theme.paper
    )

    for index, (i, j) in enumerate(product(range(len(w)), range(len(z)))):
        row, column = divmod(index, columns)
        x, y = w_room + column * across, top + row * down
        distance = math.hypot(distance_out(i, len(w)), distance_out(j, len(z)))
        scene.elements.append(brush.layer((x, y), tones[i, j], distance, not tones[i, j].any()))
        if z_labels and i == 0 and _is_labelled(z, j, z_room / across):
            at = (x + width // 2, y - 7)
            scene.elements.append(Text(at, z_labels[j], _LABEL_SIZE, theme.muted, "middle"))
        if w_labels and j == 0 and _is_labelled(w, i, _LABEL_ROOM / down):
            at = (x - 8, y + height // 2 + 4)
            scene.elements.append(Text(at, w_labels[i], _LABEL_SIZE, theme.muted, "end"))
    return scene


def plane_scene(tones: Tones, brush: Brush, arrows: list[Arrow]) -> Scene:
    """Lay out `tones[y, x]`, with arrows beside the samples that they name."""
    rows, columns = tones.shape
    theme, scale = brush.theme, brush.scale
    margin = _ARROW_ROOM * bool(arrows)
    size = hexagons_span(columns, rows) if brush.is_hexagonal else (columns, rows)
    width, height = (round(scale * length) + 2 * margin for length in size)
    scene = Scene(width, height, theme.paper, [brush.layer((margin, margin), tones, 0)])

    def pixel(x: float, y: float) -> complex:
        at = hexagon_middle(x, y, rows) if brush.is_hexagonal else (x + 0.5, y + 0.5)
        return complex(*at) * scale + margin * (1 + 1j)

    for cell, outward, along, heads in arrows:
        out, on = (pixel(*step) - pixel(0, 0) for step in (outward, along))
        middle = pixel(*cell) + out / 2 + 10 * out / abs(out)
        half = 18 * on / abs(on)
        scene.elements += _arrow(middle - half, middle + half, theme.muted, heads)
    return scene


def _arrow(start: complex, end: complex, colour: Colour, heads: int = 1) -> list[Polyline]:
    start, end = (complex(round(at.real), round(at.imag)) for at in (start, end))
    heading = (end - start) / (abs(end - start) or 1)
    lines = [[start, end]]
    for head in range(heads):
        lines.append([end + heading * (at - 6 * head) for at in (-6 - 4j, 0, -6 + 4j)])
    return [
        Polyline(tuple((round(at.real), round(at.imag)) for at in line), colour) for line in lines
    ]


def _is_labelled(layers: range, index: int, layers_a_label: float) -> bool:
    """Where labels would collide, only round numbers keep theirs."""
    stride = min(math.ceil(layers_a_label), len(layers))
    return layers[index] % stride == 0


@cache
def face_colours(hue: Colour) -> Faces:
    return mix(hue, WHITE, 0.34), hue, mix(hue, BLACK, 0.3)


class _Ruler(NamedTuple):
    axis: int
    cells: range
    is_reversed: bool = False


def cubes_span(box: Box, look: Look) -> float:
    """The longer side of the picture of a box, in cube edges."""
    quarters, axes = _projection(look)
    x, y, z = (-(-length // cube_side(box)) for length in lengths(four_axes(box)[:3]))
    return float((np.array((y, x, z) if quarters % 2 else (x, y, z)) @ abs(axes)).max()) + 1


def _projection(look: Look) -> tuple[int, NDArray[np.float64]]:
    """Whole quarter turns, and after them, where a step along each axis goes on the paper."""
    turn, elevation = look.angle or (0, USUAL_ELEVATION)
    quarters, rest = divmod((turn + _USUAL_TURN) % 360, 90)
    (sin, cos), (rise, flat) = (
        (math.sin(angle), math.cos(angle)) for angle in map(math.radians, (rest, elevation))
    )
    return int(quarters), np.array([(cos, sin * rise), (-sin, cos * rise), (0, -flat)])


def cube_scene(voxels: NDArray[np.uint8], box: Box, brush: Brush, look: Look) -> Scene:
    """Lay out the states `voxels[z, y, x]` above their shadow, z upward. The scale is an edge."""
    quarters, steps = _projection(look)
    theme, axes = brush.theme, np.rint(steps * max(brush.scale, 3)).astype(np.int64)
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
        colours = brush.states or (theme.tile, theme.hue(distance_out(z, depth)))
        stamp(_FACES * 0.9, list(map(face_colours, colours)), layer, z + 1)
    return scene


def layer_key(box: Box, theme: Theme) -> Legend:
    """What the colours of a box's cubes say about z."""
    layers, side = four_axes(box)[2], cube_side(box)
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
    # Its ends, how far the arrow and then its labels stand off, and where their text is held.
    edges: tuple[tuple[Cell, Cell, Point, Point, Anchor], ...] = (
        ((0, deep, 0), (across, deep, 0), (-8, 7), (-6, 13), "end"),
        ((across, 0, 0), (across, deep, 0), (12, 3), (7, 8), "start"),
        ((0, deep, 1), (0, deep, tall), (-9, 0), (-7, 4), "end"),
    )
    for (first, last, away, to_label, anchor), step, ruler in zip(edges, axes, rulers, strict=True):
        if not step.any():  # it points at the viewer
            continue
        sign = -1 if ruler.is_reversed else 1
        start, end = (origin + np.array([first, last]) @ axes + away)[::sign]
        yield from _arrow(complex(*start), complex(*end), theme.muted)
        inward = sign * step // 2
        labels = [(end - inward, f"{axis_name(ruler.axis)}={brief(ruler.cells[-1])}")]
        if np.hypot(*(end - start - 2 * inward)) > 3 * _LABEL_SIZE:
            labels.append((start + inward, brief(ruler.cells[0])))
        for at, text in labels:
            x, y = (at + to_label).tolist()
            yield Text((x, y), text, _LABEL_SIZE, theme.muted, anchor)


def shadow_colour(theme: Theme) -> Colour:
    return mix(theme.tile, theme.muted, 0.22)


def _points(corners: PixelArray) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in corners.tolist())
