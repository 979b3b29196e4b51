"""The HashLife engine: long runs of regular patterns."""

from ..._base.clock import loading
from ..._cells import Cells
from ..._compiler import Readiness
from ..._space import Space, lengths
from ..._stencils.scope import has_stencil
from ..base import EngineKind, Settings

KERNEL = "_engines.hashlife.kernel"
_WIDEST = 4096  # levels, and the kernel recurses once for each


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.space != Space(2):
        return "the infinite 2-D plane"
    if settings.phases[0].neighbourhood.range > 1:
        return "rules of range 1"
    if not has_stencil(settings.phases[0], 2):
        with loading():
            from ..._rules.trees import tree_of
        if not all(map(tree_of, settings.phases)):
            return "rules whose decision tree is of a moderate size"
    if cells.bounds and max(lengths(cells.bounds)) > 2**_WIDEST:
        return f"patterns up to 2^{_WIDEST} cells across"
    return None


def readiness(settings: Settings) -> Readiness:
    from .leaves import readiness_of

    return readiness_of(settings.phases)


KIND = EngineKind("HashLifeEngine", refuses, is_judged_by_trial=True, readiness=readiness)
