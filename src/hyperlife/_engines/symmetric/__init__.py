"""The symmetric engine: flat seeds on infinite space, one plane for each orbit of layers.

`_cells.symmetric` defines the words, and docs/high-dimensions.md explains the method.
"""

import math

from ..._base.lazy import loading
from ..._cells import Cells
from ..._rules import MOORE, VON_NEUMANN, Counts, Transition, transition_of
from ..._space import Box, Space, lengths, volume
from ..base import EngineKind, Job, Settings

_FEWEST_FOR_A_DIAMOND = 5  # dimensions; with fewer, compiled engines are quicker
_ROOM_A_CELL = 2**10  # that a seed's frame may always hold for each live cell


def is_separable(rule: Transition) -> bool:
    """Whether a cell's count can be taken one axis at a time, from two states."""
    is_near = rule.neighbourhood in (MOORE, VON_NEUMANN)
    return isinstance(rule, Counts) and is_near and rule.states == 2 and not rule.has_b0


def is_flat(bounds: Box) -> bool:
    return all(length == 1 for length in lengths(bounds[2:]))


def applies(cells: Cells, space: Space) -> bool:
    """Whether the engine can run these cells. In two dimensions it can, but gains nothing."""
    if space.size is not None or space.dimensions < 2:
        return False
    with loading():
        from ..._cells.symmetric import symmetric_base
    if symmetric_base(cells) or cells.bounds is None:
        return True
    # Other engines slow down with each added axis, so each one makes empty room more affordable.
    affordable = 2**16 * 4 ** min(4, space.dimensions - 2)
    room = max(affordable, _ROOM_A_CELL * cells.population)
    return is_flat(cells.bounds) and volume(cells.bounds) <= room


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.phases != (transition_of(settings.rule),) or not is_separable(settings.phases[0]):
        return "two-state counts of the nearest Moore or von Neumann neighbours, with no B0"
    if not applies(cells, settings.space):
        return "a compact, flat pattern on infinite space with added axes"
    return None


def excels(job: Job, settings: Settings) -> bool:
    added, is_moore = len(job.size) - 2, settings.phases[0].neighbourhood == MOORE
    if added < 1 or settings.space.size or not (is_moore or len(job.size) >= _FEWEST_FOR_A_DIAMOND):
        return False
    if added > 10:
        return True
    # The planes of a scattered seed hold so much empty room that symmetry cannot pay.
    symmetry: int = 2**added * math.factorial(added)
    return job.size[0] * job.size[1] <= 500 * symmetry * (job.population + job.horizon**2)


KIND = EngineKind("SymmetricEngine", refuses, excels=excels)
