"""Finds the first generation from which a settled soup is just its pieces, run backwards."""

from ..._compiler.language import Int64s, inline, kernel
from ..._stencils.stencil import Stencil
from .ash import Ash
from .layout import (
    AGE,
    BORN,
    HISTORY,
    MOVE,
    ORIGIN,
    PAIRS,
    PERIOD,
    PIECE,
    PIECES,
    PLACE,
    POPULATION,
    SAMPLES,
    SIZE,
)
from .lists import OVERFLOW, Lists, step_list
from .running import Soups, list_cells, run, sample_stride, sow
from .shapes import Shapes
from .tiles import Plane


@inline
def _holds(cells: Int64s, count: int, key: int) -> bool:
    low = 0
    while count > 1:
        half = count >> 1
        low += half * (cells[low + half] <= key)
        count -= half
    return cells[low] == key  # type: ignore[no-any-return]


@kernel
def _missing(state: Int64s, shapes: Shapes, generation: int, cells: Int64s, count: int) -> int:
    """How many of the pieces' cells at a generation are not in the list."""
    pool, pieces, missing = shapes.pool, shapes.pieces, 0
    for at in range(0, PIECE * state[PIECES], PIECE):
        place = pieces[at + PLACE]
        laps, phase = divmod(generation - pieces[at + BORN], pool[place + PERIOD])
        origin = pieces[at + ORIGIN] + laps * pieces[at + MOVE]
        for pair in range(place + PAIRS, place + PAIRS + 2 * pool[place + SIZE], 2):
            if pool[pair + 1] >> phase & 1:
                missing += not count or not _holds(cells, count, origin + pool[pair])
    return missing


@kernel
def rewind(
    stencil: Stencil, lists: Lists, plane: Plane, soups: Soups, ash: Ash, shapes: Shapes
) -> bool:
    """Set AGE and POPULATION to those at which the soup settled, unless room runs out."""
    state, cells, stride = lists.state, shapes.cells, sample_stride(lists.settings)
    proved, moves = state[AGE], False
    for at in range(0, PIECE * state[PIECES], PIECE):
        proved = max(proved, shapes.pieces[at + BORN])
        moves |= shapes.pieces[at + MOVE] != 0
    # Run again up to the last sample whose population shows that it came too early.
    sample = state[SAMPLES] - 1
    while sample > 0 and soups.history[sample & HISTORY - 1] == _missing(
        state, shapes, sample * stride, cells, 0
    ):
        sample = sample - 1 if sample > state[SAMPLES] - HISTORY else 0
    sample = max(sample, 0)
    if not sow(stencil, lists, plane, soups) or not run(
        stencil, lists, plane, soups, sample * stride
    ):
        return False
    count, settled = list_cells(stencil, lists, plane, soups, ash, cells), -1
    for generation in range(sample * stride, proved + 1):
        if count == OVERFLOW:
            return False
        if count != _missing(state, shapes, generation, cells, 0) or _missing(
            state, shapes, generation, cells, count
        ):
            settled = -1
        elif settled < 0:
            settled, state[POPULATION] = generation, count
            if not moves:  # ships might yet have met, had they existed
                break
        count = step_list(lists, cells, count)
    state[AGE] = settled
    return settled >= 0
