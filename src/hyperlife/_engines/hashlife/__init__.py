"""The HashLife engine: long runs of regular patterns."""

from ..._base.lazy import loading
from ..._cells import Cells
from ..._compiler import Readiness
from ..._space import Space, lengths
from ..._stencils import has_stencil
from ..base import EngineKind, Settings

_WIDEST = 4096  # levels, and the kernel recurses once for each
_MOST_DIMENSIONS = 4


def refuses(cells: Cells, settings: Settings) -> str | None:
    dimensions = settings.space.dimensions
    if dimensions > _MOST_DIMENSIONS or settings.space != Space(dimensions):
        return f"infinite space of up to {_MOST_DIMENSIONS} dimensions"
    if settings.phases[0].neighbourhood.range > 1:
        return "rules of range 1"
    if not all(has_stencil(phase, dimensions) for phase in settings.phases):
        if dimensions != 2:
            return "rules of birth and survival, except on the plane"
        with loading():
            from ..._rules.tree import tree_of
        if not all(map(tree_of, settings.phases)):
            return "rules whose decision tree is of a moderate size"
    if cells.bounds and max(lengths(cells.bounds)) > 2**_WIDEST:
        return f"patterns up to 2^{_WIDEST} cells across"
    return None


def readiness(settings: Settings) -> Readiness:
    from .rules import readiness_of

    return readiness_of(settings)


KIND = EngineKind("HashLifeEngine", refuses, is_judged_by_trial=True, readiness=readiness)
