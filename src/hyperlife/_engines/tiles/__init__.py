"""The tile engine: chaos on the infinite plane."""

import math

from ..._base.lazy import loading
from ..._cells import Cells
from ..._compiler import Readiness
from ..._space import Space
from ..._stencils import effort, first_masks
from ..base import EngineKind, Job, Settings, SleepingEngine, finite

KERNEL = "_engines.tiles.bands_kernel"
_WIDEST = 32  # bits of a tile's position
# Below this density, most of a plane is taken to have settled.
_BOILING = 0.12
# Above it, it is taken to boil for so many generations. If it goes on, its measured pace will tell.
_SETTLING = 2000
# With fewer tiles awake than this for each thread, meeting costs more than sharing saves.
_LEAST_A_BAND = 96
_MOST_BANDS = 64


def useful_threads(awake: int, threads: int) -> int:
    return max(1, min(threads, awake // _LEAST_A_BAND, _MOST_BANDS))


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.space != Space(2):
        return "the infinite 2-D plane"
    return SleepingEngine.refuses(cells, settings, _WIDEST)


def pace(job: Job, settings: Settings) -> float:
    with loading():
        from .records import SIDE
    rule = settings.phases[0]
    # Of a visit under Life, half goes on the rule and half on moving and waking.
    seconds = 3.5e-9 * (1 + effort(rule, first_masks(rule, 2)))
    area, population = finite(math.prod(job.size)), finite(job.population)
    boiling = _SETTLING / max(_SETTLING, finite(job.horizon)) if population > _BOILING * area else 0
    awake = max(0.1, boiling) * min(population / 4, area / SIDE**2)
    threads = useful_threads(int(awake), settings.threads)
    return 3e-6 / min(job.jump, 1000) + seconds * awake / threads


def readiness(settings: Settings) -> Readiness:
    from ..._stencils.choice import rule_kernels

    return rule_kernels(KERNEL, settings.phases, 2, None).readiness()


KIND = EngineKind("TileEngine", refuses, pace, doubt=16, readiness=readiness)
