"""The symmetric engine: flat seeds on infinite space, one plane for each orbit of layers.

`_cells.symmetric` defines the words, and docs/high-dimensions.md explains the method.
"""

import math

from ..._base.lazy import loading
from ..._cells import Cells
from ..._rules import MOORE, VON_NEUMANN, Counts, Transition, transition_of
from ..base import EngineKind, Job, Settings

_FEWEST_FOR_A_DIAMOND = 5  # dimensions; with fewer, compiled engines are quicker


def is_separable(rule: Transition) -> bool:
    """Whether a cell's count can be taken one axis at a time, from two states."""
    is_near = rule.neighbourhood in (MOORE, VON_NEUMANN)
    return isinstance(rule, Counts) and is_near and rule.states == 2 and not rule.has_b0


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.phases != (transition_of(settings.rule),) or not is_separable(settings.phases[0]):
        return "two-state counts of the nearest Moore or von Neumann neighbours, with no B0"
    with loading():
        from .seed import applies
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
