"""The HashLife engine: long runs of regular patterns."""

from ..._base.clock import loading as _loading
from ..._cells import Cells
from ..._jit import readiness
from ..._rules import Transition
from ..._rules.trees import tree_of
from ..._space import Space, lengths
from ..._stencils.choice import has_stencil
from ..._stencils.tuning import rule_readiness
from ..base import Engine, Job, Settings
from .layout import Walk

KERNEL = "_engines.hashlife.kernel"
SAYS_ALL = True
_WIDEST = 4096  # levels, and the kernel recurses once for each


def has_bit_leaves(phases: tuple[Transition, ...]) -> bool:
    return all(has_stencil(phase, 2) for phase in phases)


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.space != Space(2):
        return "the infinite 2-D plane"
    if settings.phases[0].neighbourhood.range > 1:
        return "rules of range 1"
    if not has_bit_leaves(settings.phases) and not all(map(tree_of, settings.phases)):
        return "rules whose decision tree is of a moderate size"
    if cells.bounds and max(lengths(cells.bounds)) > 2**_WIDEST:
        return f"patterns up to 2^{_WIDEST} cells across"
    return None


def pace(job: Job, settings: Settings) -> float | None:
    return None


def loading(settings: Settings) -> float:
    if has_bit_leaves(settings.phases):
        return rule_readiness(KERNEL, settings.phases, 2).value
    tree = tree_of(settings.phases[0])
    assert tree is not None
    return readiness(KERNEL, Walk(tree.inputs)).value


def make(cells: Cells, settings: Settings) -> Engine:
    with _loading():
        from .engine import HashLifeEngine
    return HashLifeEngine(cells, settings)
