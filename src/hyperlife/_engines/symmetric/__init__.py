"""The symmetric engine: flat seeds on infinite space, one plane for each orbit of layers.

`_cells.symmetric` defines the words, and docs/high-dimensions.md explains the method.
"""

import math

from ..._base.clock import loading as _loading
from ..._cells import Cells
from ..._rules import MOORE, VON_NEUMANN, Counts, Transition, transition_of
from ..base import Engine, Job, Settings

_FEWEST_FOR_A_DIAMOND = 5  # dimensions; with fewer, compiled engines are quicker


def is_separable(rule: Transition) -> bool:
    """Whether a cell's count can be taken one axis at a time, from two states."""
    is_near = rule.neighbourhood in (MOORE, VON_NEUMANN)
    return isinstance(rule, Counts) and is_near and rule.states == 2 and not rule.has_b0


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.phases != (transition_of(settings.rule),) or not is_separable(settings.phases[0]):
        return "two-state counts of the nearest Moore or von Neumann neighbours, with no B0"
    with _loading():
        from .seed import applies
    if not applies(cells, settings.space):
        return "a compact, flat pattern on infinite space with added axes"
    return None


def pace(job: Job, settings: Settings) -> float | None:
    is_moore = settings.phases[0].neighbourhood == MOORE
    return None if is_moore or len(job.size) >= _FEWEST_FOR_A_DIAMOND else math.inf


def loading(settings: Settings) -> float:
    return 0.0


def make(cells: Cells, settings: Settings) -> Engine:
    with _loading():
        from .engine import SymmetricEngine
    return SymmetricEngine(cells, settings)
