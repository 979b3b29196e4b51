"""The tile engine: chaos on the infinite plane."""

import math

from ..._base.clock import loading as _loading
from ..._cells import MAX_LISTED, Cells
from ..._space import Space, lengths
from ..._stencils.choice import has_stencil
from ..._stencils.tuning import rule_readiness
from ..base import Engine, Job, Settings, finite
from .layout import SIDE

KERNEL = "_engines.tiles.bands_kernel"
SAYS_ALL = True
_WIDEST = 32  # bits of a tile's position
# Below this density, most of a plane is taken to have settled.
_BOILING = 0.12


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.space != Space(2):
        return "the infinite 2-D plane"
    if not all(has_stencil(phase, 2) for phase in settings.phases):
        return "birth and survival rules of range 1"
    if cells.bounds and max(lengths(cells.bounds)) > 2**_WIDEST:
        return f"patterns up to 2^{_WIDEST} cells across"
    if cells.is_tree and cells.population > MAX_LISTED:
        return "trees of up to 10^8 cells"
    return None


def pace(job: Job, settings: Settings) -> float | None:
    area, population = finite(math.prod(job.size)), finite(job.population)
    awake = 1.0 if population > _BOILING * area else 0.1
    return 3e-6 / min(job.jump, 1000) + 8e-9 * awake * min(population / 4, area / SIDE**2)


def loading(settings: Settings) -> float:
    return rule_readiness(KERNEL, settings.phases, 2).value


def make(cells: Cells, settings: Settings) -> Engine:
    with _loading():
        from .engine import TileEngine
    return TileEngine(cells, settings)
