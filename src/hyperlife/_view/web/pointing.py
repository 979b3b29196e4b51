"""What the page is told of the place under its pointer."""

from ..._api.universe import Universe
from ..._drawing.hexagons import ROW_PITCH
from ..._rules import Rule, transition_of
from ..._space import Cell
from ..camera import HexagonalCamera
from .fate import describe
from .messages import Header, Request
from .stage import Stage

_MOST_MARKED_RANGE = 12


def pixel_of(request: Request, stage: Stage) -> tuple[int, int]:
    """Where the pointer is. The keyboard's is in the middle of the chosen layer."""
    return (request.whole("x"), request.whole("y")) if "x" in request else stage.middle()


def cube_of(request: Request, stage: Stage) -> Cell:
    return tuple(map(request.whole, "xyz")) if "z" in request else stage.middle_cube()


def pointed(request: Request, stage: Stage, universe: Universe) -> Header | None:
    if "away" in request:
        return None
    if stage.view == "cubes":
        if "x" in request and "z" not in request:  # a pixel of the view that has just gone
            return None
        cube = cube_of(request, stage)
        if cell := stage.cube_at(cube):
            return {**describe(universe, cell), "cube": cube}
        return {"cube": cube, "hint": "This cube stands for several cells. Try One layer."}
    pixel = pixel_of(request, stage)
    if not stage.grid.find(*pixel):
        return None
    opening = "Click to open this layer." * (stage.view == "layers")
    if stage.camera.zoom:
        return {"middle": pixel, "hint": opening or "Zoom in to see or draw single cells."}
    if not (cell := stage.cell_at(*pixel)):
        return None
    return {
        **describe(universe, cell),
        **_neighbours(stage, universe.rule),
        "middle": stage.middle_of(cell),
        "side": float(stage.camera.scale),
        "hint": "" if stage.can_draw else opening or "Zoom in to draw.",
    }


def _neighbours(stage: Stage, rule: Rule) -> Header:
    """Their range, and unless they fill a square, where those of this layer lie, in cell widths."""
    neighbourhood = transition_of(rule).neighbourhood
    reach = neighbourhood.range
    if neighbourhood.shape == "Moore" or reach > _MOST_MARKED_RANGE:
        return {"range": reach}
    lean, pitch = (0.5, ROW_PITCH) if isinstance(stage.camera, HexagonalCamera) else (0, 1)
    flat = (0,) * ((neighbourhood.dimensions or 2) - 2)
    steps = range(-reach, reach + 1)
    offsets = [(x, y) for y in steps for x in steps if neighbourhood.weight((x, y, *flat))]
    return {"range": reach, "neighbours": [(x - lean * y, pitch * y) for x, y in offsets]}
