"""Layers side by side, in a row or a z-by-w grid; and one plane, with arrows on joined edges."""

import math
from itertools import product
from typing import NamedTuple

from .._base.text import brief
from .._space import Box, Cell, Space, lengths
from . import hexagons
from .sampling import Tones, four_axes
from .scene import (
    SMALLEST_RULED_CELL,
    Colour,
    Colouring,
    LayerImage,
    Scene,
    Text,
    arrow,
    distance_out,
    mix,
    text_width,
)

_SHORTEST_SIDE = 4  # on less, a step forward cannot be told from a step back
_LABEL_SIZE = 12
_LABEL_ROOM = 20
_LONGEST_ROW = 9
_ARROW_ROOM = 20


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
    _, _, across, down = lengths(four_axes(box))
    if down > 1 or across <= _LONGEST_ROW:
        return across, down
    rows = max(2, round(math.sqrt(across / 2)))
    return -(-across // rows), rows


def layer_scene(
    tones: Tones, box: Box, scale: int, colouring: Colouring, *, ruled: bool, labelled: bool
) -> Scene:
    """Lay out `tones[w, z, y, x]`, which covers `box`."""
    theme = colouring.theme
    _, _, z, w = four_axes(box)
    columns, rows = grid_of(box)
    width, height = scale * tones.shape[3], scale * tones.shape[2]
    z_labels = [f"z={brief(at)}" for at in z] if labelled and len(box) > 2 else []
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

    ruling = _ruling(colouring, scale) if ruled else None
    for index, (i, j) in enumerate(product(range(len(w)), range(len(z)))):
        row, column = divmod(index, columns)
        x, y = w_room + column * across, top + row * down
        distance = math.hypot(distance_out(i, len(w)), distance_out(j, len(z)))
        colours = colouring.of_layer(distance, is_faint=len(box) > 2 and not tones[i, j].any())
        scene.elements.append(LayerImage((x, y), tones[i, j], scale, colours, ruling))
        if z_labels and i == 0 and _is_labelled(z, j, z_room / across):
            at = (x + width // 2, y - 7)
            scene.elements.append(Text(at, z_labels[j], _LABEL_SIZE, theme.muted, "middle"))
        if w_labels and j == 0 and _is_labelled(w, i, _LABEL_ROOM / down):
            at = (x - 8, y + height // 2 + 4)
            scene.elements.append(Text(at, w_labels[i], _LABEL_SIZE, theme.muted, "end"))
    return scene


def plane_scene(
    tones: Tones,
    scale: int,
    colouring: Colouring,
    arrows: list[Arrow],
    *,
    ruled: bool,
    hexagonal: bool,
) -> Scene:
    """Lay out `tones[y, x]`, with arrows beside the samples that they name."""
    rows, columns = tones.shape
    margin = _ARROW_ROOM * bool(arrows)
    size = hexagons.span(columns, rows) if hexagonal else (columns, rows)
    width, height = (round(scale * length) + 2 * margin for length in size)
    ruling = _ruling(colouring, scale) if ruled else None
    tile = LayerImage((margin, margin), tones, scale, colouring.of_layer(0), ruling, hexagonal)
    scene = Scene(width, height, colouring.theme.paper, [tile])

    def pixel(x: float, y: float) -> complex:
        at = hexagons.middle(x, y, rows) if hexagonal else (x + 0.5, y + 0.5)
        return complex(*at) * scale + margin * (1 + 1j)

    for cell, outward, along, heads in arrows:
        out, on = (pixel(*step) - pixel(0, 0) for step in (outward, along))
        middle = pixel(*cell) + out / 2 + 10 * out / abs(out)
        start, end = (middle + length * on / abs(on) for length in (-18, 18))
        ends = ((round(at.real), round(at.imag)) for at in (start, end))
        scene.elements += arrow(next(ends), next(ends), colouring.theme.muted, heads)
    return scene


def _ruling(colouring: Colouring, scale: int) -> Colour | None:
    """Paper, unless that would glare between cells on a rule's own dark ground."""
    if scale < SMALLEST_RULED_CELL:
        return None
    ground, paper = (
        colouring.states[0] if colouring.states else colouring.theme.tile,
        colouring.theme.paper,
    )
    return paper if abs(sum(paper) - sum(ground)) < 200 else mix(ground, paper, 0.14)


def _is_labelled(layers: range, index: int, layers_a_label: float) -> bool:
    """Where labels would collide, only round numbers keep theirs."""
    stride = min(math.ceil(layers_a_label), len(layers))
    return layers[index] % stride == 0
