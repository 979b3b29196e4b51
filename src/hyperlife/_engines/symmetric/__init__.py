"""The symmetric engine: flat seeds on infinite space, one plane for each orbit of layers.

`_cells.symmetric` defines the words, and docs/high-dimensions.md explains the method.
"""

from ..._base.clock import loading as _loading
from ..._cells import Cells
from ..._rules import is_life_like, transition_of
from ..base import Engine, Job, Settings


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.phases != (transition_of(settings.rule),) or not is_life_like(settings.phases[0]):
        return "two-state counts of all neighbours"
    with _loading():
        from .seed import applies
    if not applies(cells, settings.space):
        return "a compact, flat pattern on infinite space with added axes"
    return None


def pace(job: Job, settings: Settings) -> float | None:
    return None


def loading(settings: Settings) -> float:
    return 0.0


def make(cells: Cells, settings: Settings) -> Engine:
    with _loading():
        from .engine import SymmetricEngine
    return SymmetricEngine(cells, settings)
