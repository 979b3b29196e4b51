"""The general engine: any rule on any surface, in plain NumPy."""

import math

from ..._cells import Cells
from ..._stencils import is_life
from ..base import EngineKind, Job, Settings, finite, refusal_to_unpack
from ..padded import padded_cells, steps_in_place

BYTES_A_CELL = 15  # of a board in one array: six arrays, and the indices into a table
_MOST_DIMENSIONS = 32
_CELLS_AROUND_EACH = 40  # that a scattered cell takes on average, for each axis and unit of range
_MOST_IN_ONE_ARRAY = 2**22
# A board that has more cells than this, and than this for each live one, is mostly empty room.
_ALWAYS_WHOLE, _CELLS_A_LIVE_ONE = 2**16, 2**8


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.space.dimensions > _MOST_DIMENSIONS:
        return f"up to {_MOST_DIMENSIONS} dimensions"
    return refusal_to_unpack(cells)


def is_one_array(settings: Settings, population: int) -> bool:
    space = settings.space
    if not (space.board and steps_in_place(settings.phases[0], space.dimensions)):
        return False
    cells = padded_cells(space, 1)
    most = min(_MOST_IN_ONE_ARRAY, max(_ALWAYS_WHOLE, _CELLS_A_LIVE_ONE * population))
    limit = settings.memory.given  # asking the system would take longer than a small job
    return cells <= most and (limit is None or BYTES_A_CELL * cells <= limit)


def pace(job: Job, settings: Settings) -> float:
    transition, dimensions = settings.phases[0], len(job.size)
    reach = transition.neighbourhood.range
    room = 2 * reach if settings.space.board else 10 * reach + min(job.horizon, 10**6) // 4
    cells = math.prod(length + room for length in job.size)
    if not transition.has_b0:
        cells = min(cells, (job.population + 8) * (_CELLS_AROUND_EACH * reach // 2) ** dimensions)
    if is_one_array(settings, job.population):
        a_cell = 1e-10 * dimensions + (0 if is_life(transition) else 4e-10)
        return 3e-6 * dimensions + a_cell * padded_cells(settings.space, 1)
    return 2e-5 * dimensions + 4e-10 * dimensions * transition.effort * finite(cells)


KIND = EngineKind("general_engine", refuses, pace)
