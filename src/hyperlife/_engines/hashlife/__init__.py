"""The HashLife engine: long runs of regular patterns."""

from ..._base.clock import loading as _loading
from ..._cells import Cells
from ..._jit import readiness
from ..._space import Space, lengths
from ..base import Engine, Job, Settings

KERNEL = "_engines.hashlife.kernel"
_WIDEST = 4096  # levels, and the kernel recurses once for each


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.space != Space(2):
        return "the infinite 2-D plane"
    if cells.bounds and max(lengths(cells.bounds)) > 2**_WIDEST:
        return f"patterns up to 2^{_WIDEST} cells across"
    return None


def pace(job: Job, settings: Settings) -> float | None:
    return None


def loading(settings: Settings) -> float:
    return readiness(KERNEL, settings.rule).value


def make(cells: Cells, settings: Settings) -> Engine:
    with _loading():
        from .engine import HashLifeEngine
    return HashLifeEngine(cells, settings)
