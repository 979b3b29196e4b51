"""All that the page is told: a picture that follows the window, words, numbers and the card."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..._api.universe import Universe, inside
from ..._base.text import brief, digits, either, printable
from ..._cells import Cells, from_states
from ..._document import rule_of, settings_in_words
from ..._drawing.colours import PALETTES, has_state_colours, hex_colour, state_colours, state_names
from ..._drawing.layouts import joined_edges, layer_key
from ..._drawing.sampling import (
    as_cubes,
    cube_side,
    four_axes,
    pixels_of,
    sample,
    sample_states,
    tones,
)
from ..._rules import Counts, Rule, is_life_like, transition_of
from ..._space import Box, Cell, axis_name, grown, lengths, overlap, spell_size, volume
from ..playback import Chart
from . import Fields
from .editor import Editor, Selection
from .viewport import VIEWS, Viewport

_MOST_SLIDERS = 6
_WIDEST_DIAGRAM = 2**14  # cells on each side of the middle
_SCRIPT = re.compile(r"\[\[.*?(\]\]|$)", re.DOTALL)  # LifeViewer's
_FARTHEST = 10**5  # pixels
_MOST_MARKED_RANGE = 12
_MOST_AXES_SAID = 10


def picture(viewport: Viewport, selection: Selection | None) -> tuple[Fields, bytes]:
    document, rule = viewport.document, rule_of(viewport.document)
    shows_states = has_state_colours(rule)
    header, body = (_cubes if viewport.view == "cubes" else _tiles)(viewport, shows_states)
    first_slid = 2 if viewport.view == "layers" else VIEWS[viewport.view]
    if viewport.space.dimensions > 2 and document.cells.population and not body.strip(b"\0"):
        header["remark"] = header["remark"] or "The live cells are elsewhere"
    sliders = [
        {
            "axis": axis,
            "name": axis_name(axis),
            "value": brief(viewport.chosen[axis]),
            "notch": viewport.chosen[axis] - viewport.offered[axis].start,
            "notches": len(viewport.offered[axis]),
        }
        for axis in range(first_slid, viewport.space.dimensions)[:_MOST_SLIDERS]
    ]
    header.update(
        view=viewport.view,
        following=viewport.is_following,
        canDraw=viewport.can_draw,
        sliders=sliders,
        selection=selection and _selection(viewport, selection),
        background=document.background,
        states=_key(rule) if shows_states else None,
    )
    return header, body


def _key(rule: Rule) -> Fields:
    """The name of each state, and its colour in each theme."""
    themes = {theme: list(map(hex_colour, state_colours(rule, 2, theme))) for theme in PALETTES}
    return {"names": state_names(rule), **themes}


def _tiles(viewport: Viewport, shows_states: bool) -> tuple[Fields, bytes]:
    """Tones or states indexed [w, z, y, x], for the part of a tile that may hold live cells.

    If they are mirrored along w, as from any flat seed, those past the middle are left out.
    """
    grid, camera, zoom = viewport.grid, viewport.camera, viewport.camera.zoom
    visible = camera.visible(grid.width, grid.height)
    past = max(0, len(viewport.rows) - 1)
    cells = _space_time(viewport, visible[0]) if past else viewport.document.cells
    pixels = tuple(pixels_of(axis, zoom) for axis in visible)
    by_state = shows_states and not zoom and not viewport.document.background

    def within_tile(box: Box) -> list[list[int]]:
        """For x and for y, the first sample of a box and the one after its last."""
        return [
            [min(max(edge - seen.start, 0), len(seen)) for edge in (own.start, own.stop)]
            for own, seen in zip((pixels_of(axis, zoom) for axis in box), pixels, strict=False)
        ]

    used = overlap(visible, four_axes(cells.bounds)[:2]) if cells.bounds else (range(0),) * 2
    body, is_mirrored = b"", False
    if volume(used):
        box = (*used, grid.z, grid.w, *viewport.fixed(4))[: cells.dimensions]
        samples = sample_states(cells, box) if by_state else sample(cells, box, zoom)
        half = samples[: (len(samples) + 1) // 2]
        is_mirrored = len(samples) > 1 and np.array_equal(half, samples[::-1][: len(half)])
        sent = half if is_mirrored else samples
        body = (sent if by_state else tones(sent)).tobytes()
    # The first sample's corner, or its middle if it is a hexagon.
    first = ((axis.start + Fraction(camera.is_hexagonal, 2)) * 2**zoom for axis in pixels)
    side = f"{2**zoom:,}" if zoom <= 10 else f"2^{zoom}"
    room = [range(n) if n else seen for n, seen in zip(viewport.sides, visible, strict=True)]
    room[1] = range(room[1].start - past, room[1].stop)
    z, w = viewport.z_and_w
    header = {
        "grid": {**vars(grid), "z": list(map(brief, grid.z)), "w": list(map(brief, grid.w))},
        "chosen": [z - grid.z.start, w - grid.w.start],
        "step": float(camera.scale * 2**zoom),
        "offset": list(map(float, camera.pixel_of(first, grid.width, grid.height))),
        "used": within_tile(used) if body else [[0, 0], [0, 0]],
        "mirrored": is_mirrored,
        "byState": by_state,
        "hexagonal": camera.is_hexagonal,
        "room": within_tile(tuple(room)),
        "seams": list(_seams(viewport)) if viewport.view == "plane" else [],
        "shading": f"Shaded by density: {side}×{side} cells a dot" if zoom else "",
        "remark": "Time runs down" if past else _layers_left_out(viewport),
    }
    return header, body


def _space_time(viewport: Viewport, visible: range) -> Cells:
    """The present at y=0, under the generations before it, as they differ from its background."""
    present, past = viewport.document, viewport.rows[:-1]
    middle = (visible.start + visible.stop) // 2
    [across] = overlap((visible,), (range(middle - _WIDEST_DIAGRAM, middle + _WIDEST_DIAGRAM),))
    states = np.zeros((len(past) + 1, len(across)), np.uint8)
    for line, row in zip(states, past, strict=False):
        first, stop = max(across.start, row.cells.start), min(across.stop, row.cells.stop)
        if first < stop:
            own = row.states[first - row.cells.start : stop - row.cells.start]
            line[first - across.start : stop - across.start] = own
        if row.background != present.background:
            line ^= 1
    states[-1] = present.cells.state_window((across,))
    return from_states(states, (across.start, -len(past)))


def _selection(viewport: Viewport, selection: Selection) -> Fields:
    """Its size, and if it is in sight, its first and last cube or its corners in each tile."""
    box, size = selection.box, lengths(selection.box)
    fields: Fields = {"floating": selection.is_floating, "size": spell_size(size[:_MOST_SLIDERS])}
    if viewport.view == "cubes":
        shown = viewport.cube_box
        if volume(part := overlap(box, shown)):
            side = cube_side(shown)
            fields["cubes"] = [
                [(own.start - whole.start) // side, (own.stop - 1 - whole.start) // side]
                for own, whole in zip(part[:3], shown, strict=False)
            ]
        return fields
    grid, camera = viewport.grid, viewport.camera
    plane = grown(camera.visible(grid.width, grid.height), 4 << camera.zoom)
    shown = (*plane, grid.z, grid.w, *viewport.fixed(4))
    if volume(part := overlap(four_axes(box), shown)):
        x, y, z, w = part[:4]
        corners = ((x.start, y.start), (x.stop, y.start), (x.stop, y.stop), (x.start, y.stop))
        fields["corners"] = [
            list(map(float, camera.pixel_of(each, grid.width, grid.height))) for each in corners
        ]
        fields["z"] = [z.start - grid.z.start, z.stop - grid.z.start]
        fields["w"] = [w.start - grid.w.start, w.stop - grid.w.start]
    return fields


def _layers_left_out(viewport: Viewport) -> str:
    tiled_axes = range(2, min(4, viewport.space.dimensions)) if viewport.view == "layers" else ()
    grid = viewport.grid
    cut = [
        f"{axis_name(axis)}={brief(shown.start)}..{brief(shown.stop - 1)}"
        for axis, shown in zip(tiled_axes, (grid.z, grid.w), strict=False)
        if shown != viewport.span(axis)
    ]
    return f"Only {' and '.join(cut)} fit" if cut else ""


def _cubes(viewport: Viewport, by_state: bool) -> tuple[Fields, bytes]:
    """Indexed [z, y, x]: a state a byte, or else a cube a bit, lowest bit first."""
    box = viewport.cube_box
    voxels, side = as_cubes(viewport.document.cells.state_window(box)), cube_side(box)
    remarks = [
        "Only part of the pattern fits" * (box[:3] != viewport.extent[:3]),
        "The cubes are dead cells, and all else is alive" * viewport.document.background,
    ]
    header = {
        "size": voxels.shape[::-1],
        "ends": [(brief(axis.start), brief(axis.stop - 1)) for axis in box[:3]],
        "layerKey": {
            name: [(hex_colour(colour), words) for colour, words in layer_key(box, theme)]
            for name, theme in PALETTES.items()
            if not by_state
        },
        "byState": by_state,
        "shading": f"Each cube stands for {spell_size([side] * 3)} cells" if side > 1 else "",
        "remark": ". ".join(filter(None, remarks)),
    }
    return header, (voxels if by_state else np.packbits(voxels, bitorder="little")).tobytes()


def _seams(viewport: Viewport) -> Iterator[Fields]:
    """The arrows on joined edges, but for those far out of the window."""
    camera, window = viewport.camera, (viewport.width, viewport.height)
    middle = camera.cell_at(viewport.width // 2, viewport.height // 2, *window)
    for cell, outward, along, heads in joined_edges(viewport.space, middle):
        edge = (at + Fraction(1 + step, 2) for at, step in zip(cell, outward, strict=True))
        pixel = camera.pixel_of(edge, *window)
        if max(map(abs, pixel)) <= _FARTHEST:
            steps = {"outward": camera.step(*outward), "along": camera.step(*along)}
            headings = {name: [at / math.hypot(*to) for at in to] for name, to in steps.items()}
            yield {"at": list(map(float, pixel)), "heads": heads, **headings}


def status(editor: Editor) -> Fields:
    playback, space = editor.playback, editor.playback.space
    universe = playback.universe
    return {
        "name": printable(playback.present.name or "")[:200],
        "about": _description(playback.present.comments),
        "universe": ", ".join(settings_in_words(playback.present)),
        "pattern": editor.provenance.number,
        "edited": editor.is_edited,
        "canUndo": bool(editor.done),
        "canRedo": bool(editor.undone),
        "generation": digits(universe.generation),
        "population": digits(universe.population),
        "dimensions": space.dimensions,
        "rule": printable(str(universe.rule)),
        "edges": space.edges,
        "board": "x".join(digits(side) if side else "inf" for side in space.size or ()),
        "playing": playback.playing,
        "speed": playback.speed,
        "goal": None if playback.goal is None else brief(playback.goal),
        "chart": _drawn(playback.chart),
    }


@lru_cache(8)
def _description(comments: tuple[str, ...]) -> str:
    lines = _SCRIPT.sub("", "\n".join(comments)).splitlines()
    return printable(" ".join([line.strip() for line in lines if line.strip()][:2]))[:200]


def _drawn(chart: Chart) -> Fields:
    """With each point as shares of the width and the height."""
    first, peak = chart.points[0][0], chart.peak
    span = max(1, chart.last - first)
    return {
        "points": [
            (round((at - first) / span, 4), round(count / (peak or 1), 3))
            for at, count in chart.points
        ],
        "first": brief(first),
        "last": brief(chart.last),
        "peak": brief(peak),
        "isWhole": chart.is_whole,
    }


def pointed(place: Cell | None, viewport: Viewport, universe: Universe) -> Fields | None:
    """The card of the cell under the pointer, and where to mark that."""
    # Among the cubes, a pixel is of the view that has just gone.
    if place is None or (viewport.view == "cubes" and len(place) == 2):
        return None
    if viewport.view == "cubes":
        cube = viewport.cube(place)
        if cell := viewport.cube_at(cube):
            return {**describe(universe, cell), "cube": cube}
        return {"cube": cube, "hint": "This cube stands for several cells. Try One layer."}
    pixel = viewport.pixel(place)
    if not viewport.grid.find(*pixel):
        return None
    if viewport.camera.zoom:
        return {"middle": pixel, "hint": "Zoom in to see or draw single cells."}
    if not (cell := viewport.cell_at(*pixel)):
        return None
    return {
        **describe(universe, cell),
        **_neighbours(viewport, universe.rule),
        "middle": viewport.middle_of(cell),
        "side": float(viewport.camera.scale),
    }


def _neighbours(viewport: Viewport, rule: Rule) -> Fields:
    """Their range, and unless they fill a square, where those of this layer lie, in cell widths."""
    neighbourhood = transition_of(rule).neighbourhood
    reach = neighbourhood.range
    if neighbourhood.shape == "Moore" or reach > _MOST_MARKED_RANGE:
        return {"range": reach}
    flat = (0,) * ((neighbourhood.dimensions or 2) - 2)
    steps = range(-reach, reach + 1)
    offsets = [(x, y) for y in steps for x in steps if neighbourhood.weight((x, y, *flat))]
    return {"range": reach, "neighbours": [viewport.camera.step(x, y) for x, y in offsets]}


def describe(universe: Universe, cell: Cell) -> dict[str, str]:
    place = [f"{axis_name(axis)}={brief(at)}" for axis, at in enumerate(cell[:_MOST_AXES_SAID])]
    card = {"place": ", ".join(place + ["…"] * (len(cell) > len(place)))}
    state = universe.pattern.state(cell) ^ universe.background
    if (told := inside(universe).explain(cell)) is None:
        count = ("Dead", "Alive", f"In state {state}")[min(state, 2)]
        return card | {"count": count, "reason": "It has too many neighbours to count here."}
    count = _opened(told.situation.replace(" with ", ", with ", 1)).replace("Live,", "Alive,")
    reason = f"{_opened(told.reason)}." if told.reason else ""
    if is_life_like(transition := transition_of(universe.rule)):
        count += f" of {brief(3**universe.dimensions - 1)}"
        reason = _reading(universe.rule, transition, state) or reason
    return card | {"count": count, "fate": _opened(told.fate), "reason": reason}


def _reading(rule: Rule, counts: Counts, state: int) -> str | None:
    """The half of a name such as B3/S23 that decides, and how to read it."""
    halves, needed = str(rule).split("/"), (counts.birth, counts.survival)[state]
    if len(halves) != 2 or not halves[state].startswith("BS"[state]) or len(needed) > 9:
        return None
    if not needed:
        return f"{halves[state]}: no cell {('is born', 'survives')[state]}."
    event = ("a cell is born", "a live cell survives")[state]
    return f"{halves[state]}: {event} with {either(map(str, sorted(needed)))}."


def _opened(words: str) -> str:
    return words[:1].upper() + words[1:]
