"""The dense engine: boards and busy regions."""

import math

from ..._base.clock import loading as _loading
from ..._cells import Cells
from ..._jit import readiness
from ..._space import Space
from ..base import Engine, Job, Settings, finite
from .layout import dense_kernel

_MOST_DIMENSIONS = 32


def refuses(cells: Cells, settings: Settings) -> str | None:
    if settings.space.dimensions > _MOST_DIMENSIONS:
        return f"up to {_MOST_DIMENSIONS} dimensions"
    return None


def pace(job: Job, settings: Settings) -> float | None:
    # On the infinite plane the box grows, by a guessed quarter of the speed of light.
    growth = 64 + job.horizon // 4 if settings.space == Space(2) else 0
    width, *others = (length + growth for length in job.size)
    rows = finite(math.prod(others)) / settings.threads
    if len(job.size) <= 2:
        return 1e-5 / min(job.jump, 32) + 2e-9 * rows * finite(width // 448 + 1)
    return 1e-5 + 3e-10 * len(job.size) * rows * finite(width // 64 + 1)


def loading(settings: Settings) -> float:
    return readiness(dense_kernel(settings.space.dimensions), settings.rule).value


def make(cells: Cells, settings: Settings) -> Engine:
    with _loading():
        from .engine import DenseEngine
    return DenseEngine(cells, settings)
