"""The brick engine: scattered and settling cells in infinite 3-D and 4-D space."""

import math

from ..._cells import Cells
from ..._compiler import Readiness
from ..._space import Space
from ..._stencils import effort, first_masks
from ..base import EngineKind, Job, Settings, SleepingEngine, finite

KERNEL = "_engines.bricks.kernel"
_WIDEST = 60  # bits of a cell's place, so that a brick's is an int64 however it drifts
# With fewer bricks awake than this for each thread, meeting costs more than sharing saves.
_LEAST_A_THREAD = 1000
# The bricks that are awake for each cell of a lone ship. Clouds and ash wake fewer.
_BRICKS_A_CELL = {3: 0.4, 4: 0.7}
_SECONDS_A_VISIT = {3: 30e-9, 4: 45e-9}  # besides the rule, and with its part of making bricks
_A_LOOK = 2e-4  # seconds for a call and a snapshot


def useful_threads(awake: int, threads: int) -> int:
    return max(1, min(threads, awake // _LEAST_A_THREAD))


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.space not in (Space(3), Space(4)):
        return "infinite 3-D and 4-D space"
    return SleepingEngine.refuses(cells, settings, _WIDEST)


def pace(job: Job, settings: Settings) -> float:
    rule, dimensions = settings.phases[0], settings.space.dimensions
    seconds = _SECONDS_A_VISIT[dimensions] + 2e-9 * effort(rule, first_masks(rule, dimensions))
    filled = finite(math.prod(length + 16 for length in job.size)) / 512
    awake = min(filled, 2 + finite(job.population) * _BRICKS_A_CELL[dimensions])
    threads = useful_threads(int(awake), settings.threads)
    return _A_LOOK / min(job.jump, 1000) + seconds * awake / threads


def readiness(settings: Settings) -> Readiness:
    from ..._stencils.choice import rule_kernels
    from .records import BrickShape

    dimensions = settings.space.dimensions
    return rule_kernels(KERNEL, settings.phases, dimensions, None, BrickShape).readiness()


KIND = EngineKind("BrickEngine", refuses, pace, doubt=16, readiness=readiness)
