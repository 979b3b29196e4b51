"""The picture in a frame: a header and a body, whose size follows the window."""

from functools import lru_cache

import numpy as np

from ..._base.text import brief
from ..._drawing.cubes import MOST_CUBES_A_SIDE
from ..._drawing.sampling import blocks, four_axes, pixels_of, sample, sample_states, tones
from ..._drawing.states import has_state_colours, state_colours, state_names
from ..._drawing.svg import hex_colour
from ..._rules import Rule
from ..._space import Box, axis_name, overlap, spell_size, volume
from ..camera import HexagonalCamera
from .messages import Header
from .seams import seam_arrows
from .stage import VIEWS, Stage

_MOST_SLIDERS = 6


def picture(stage: Stage, rule: Rule) -> tuple[Header, bytes]:
    document, depth = stage.document, stage.depth
    header, body = (_cubes if stage.view == "cubes" else _tiles)(stage, has_state_colours(rule))
    first_slid = 2 if stage.view == "layers" and header["remark"] else VIEWS[stage.view]
    if stage.space.dimensions > 2 and document.cells.population and not body.strip(b"\0"):
        header["remark"] = header["remark"] or "The live cells are elsewhere"
    sliders = [
        {
            "axis": axis,
            "name": axis_name(axis),
            "value": brief(depth.chosen[axis]),
            "notch": depth.chosen[axis] - depth.offered[axis].start,
            "notches": len(depth.offered[axis]),
        }
        for axis in range(first_slid, stage.space.dimensions)[:_MOST_SLIDERS]
    ]
    header.update(
        view=stage.view,
        following=stage.is_following,
        canDraw=stage.can_draw,
        sliders=sliders,
        background=document.background,
        states=_key(rule) if has_state_colours(rule) else None,
    )
    return header, body


def _key(rule: Rule) -> Header:
    """The name of each state, and its colour in each theme."""
    themes = {theme: tuple(state_colours(rule, 2, theme)) for theme in ("light", "dark")}
    return {"names": state_names(rule)} | {theme: _spelt(found) for theme, found in themes.items()}


@lru_cache(8)
def _spelt(colours: tuple[tuple[int, int, int], ...]) -> list[str]:
    return list(map(hex_colour, colours))


def _tiles(stage: Stage, shows_states: bool) -> tuple[Header, bytes]:
    """Tones or states indexed [w, z, y, x], for the part of a tile that may hold live cells.

    If they are mirrored along w, as from any flat seed, those past the middle are left out.
    """
    grid, camera, zoom = stage.grid, stage.camera, stage.camera.zoom
    cells = stage.document.cells
    visible = camera.visible(grid.width, grid.height)
    pixels = tuple(pixels_of(axis, zoom) for axis in visible)
    by_state = shows_states and not zoom and not stage.document.background

    def within_tile(box: Box) -> list[list[int]]:
        """For x and for y, the first sample of a box and the one after its last."""
        return [
            [min(max(edge - seen.start, 0), len(seen)) for edge in (own.start, own.stop)]
            for own, seen in zip((pixels_of(axis, zoom) for axis in box), pixels, strict=False)
        ]

    used = overlap(visible, four_axes(cells.bounds)[:2]) if cells.bounds else (range(0),) * 2
    body, is_mirrored = b"", False
    if volume(used):
        box = (*used, grid.z, grid.w, *stage.depth.fixed(4))[: cells.dimensions]
        samples = sample_states(cells, box) if by_state else sample(cells, box, zoom)
        half = samples[: (len(samples) + 1) // 2]
        is_mirrored = len(samples) > 1 and np.array_equal(half, samples[::-1][: len(half)])
        sent = half if is_mirrored else samples
        body = (sent if by_state else tones(sent)).tobytes()
    step, is_hexagonal = camera.scale * 2**zoom, isinstance(camera, HexagonalCamera)
    first = camera.middle_of(tuple(axis.start for axis in pixels), grid.width, grid.height, zoom)
    room = (range(n) if n else seen for n, seen in zip(stage.sides, visible, strict=True))
    z, w = stage.depth.z_and_w
    header = {
        "grid": {**vars(grid), "z": list(map(brief, grid.z)), "w": list(map(brief, grid.w))},
        "chosen": [z - grid.z.start, w - grid.w.start],
        "step": float(step),
        # The first sample's corner, or its middle if it is a hexagon.
        "offset": [float(at if is_hexagonal else at - step / 2) for at in first],
        "used": within_tile(used) if body else [[0, 0], [0, 0]],
        "mirrored": is_mirrored,
        "byState": by_state,
        "hexagonal": is_hexagonal,
        "room": within_tile(tuple(room)),
        "seams": seam_arrows(stage) if stage.view == "plane" else [],
        "shading": f"Shaded by density: {_side_in_words(zoom)} cells a dot" if zoom else "",
        "remark": _layers_left_out(stage),
    }
    return header, body


def _layers_left_out(stage: Stage) -> str:
    tiled_axes = range(2, min(4, stage.space.dimensions)) if stage.view == "layers" else ()
    grid = stage.grid
    cut = [
        f"{axis_name(axis)}={brief(shown.start)}..{brief(shown.stop - 1)}"
        for axis, shown in zip(tiled_axes, (grid.z, grid.w), strict=False)
        if shown != stage.span(axis)
    ]
    return f"Only {' and '.join(cut)} fit" if cut else ""


def _cubes(stage: Stage, by_state: bool) -> tuple[Header, bytes]:
    """Indexed [z, y, x]: a state a byte, or else a cube a bit, lowest bit first."""
    box = stage.cube_box
    voxels, side = blocks(stage.document.cells.state_window(box), MOST_CUBES_A_SIDE)
    remarks = [
        "Only part of the pattern fits" * (box[:3] != stage.extent[:3]),
        "The cubes are dead cells, and all else is alive" * stage.document.background,
    ]
    header = {
        "size": voxels.shape[::-1],
        "byState": by_state,
        "shading": f"Each cube stands for {spell_size([side] * 3)} cells" if side > 1 else "",
        "remark": ". ".join(filter(None, remarks)),
    }
    return header, (voxels if by_state else np.packbits(voxels, bitorder="little")).tobytes()


def _side_in_words(zoom: int) -> str:
    side = f"{2**zoom:,}" if zoom <= 10 else f"2^{zoom}"
    return f"{side}×{side}"
