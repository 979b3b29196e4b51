"""The cell under the pointer: what it sees around it, and what the rule makes of that."""

from ..._api.universe import Universe, inside
from ..._base.text import brief
from ..._drawing.scene import ROW_PITCH
from ..._rules import Counts, Rule, is_life_like, transition_of
from ..._rules.transition import either
from ..._space import Cell, axis_name
from ..camera import HexagonalCamera
from .messages import Fields, Request
from .viewport import Viewport

_MOST_MARKED_RANGE = 12
_MOST_AXES_SAID = 10


def pixel_of(request: Request, viewport: Viewport) -> tuple[int, int]:
    """Where the pointer is. The keyboard's is in the middle of the chosen layer."""
    return (request.whole("x"), request.whole("y")) if "x" in request else viewport.middle()


def cube_of(request: Request, viewport: Viewport) -> Cell:
    return tuple(map(request.whole, "xyz")) if "z" in request else viewport.middle_cube()


def pointed(request: Request, viewport: Viewport, universe: Universe) -> Fields | None:
    if "away" in request:
        return None
    if viewport.view == "cubes":
        if "x" in request and "z" not in request:  # a pixel of the view that has just gone
            return None
        cube = cube_of(request, viewport)
        if cell := viewport.cube_at(cube):
            return {**describe(universe, cell), "cube": cube}
        return {"cube": cube, "hint": "This cube stands for several cells. Try One layer."}
    pixel = pixel_of(request, viewport)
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
    lean, pitch = (0.5, ROW_PITCH) if isinstance(viewport.camera, HexagonalCamera) else (0, 1)
    flat = (0,) * ((neighbourhood.dimensions or 2) - 2)
    steps = range(-reach, reach + 1)
    offsets = [(x, y) for y in steps for x in steps if neighbourhood.weight((x, y, *flat))]
    return {"range": reach, "neighbours": [(x - lean * y, pitch * y) for x, y in offsets]}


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
