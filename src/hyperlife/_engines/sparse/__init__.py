"""The sparse engine: small jobs and scattered cells."""

import math

from ..._base.clock import loading as _loading
from ..._cells import MAX_LISTED, Cells
from ..base import Engine, Job, Settings, finite


def refuses(cells: Cells, settings: Settings) -> str | None:
    if cells.is_tree and cells.population > MAX_LISTED:
        return "trees of up to 10^8 cells"
    return None


def pace(job: Job, settings: Settings) -> float | None:
    wide_keys = 20 if math.prod(job.size) > 2**60 else 1
    dimensions = len(job.size)
    return 15e-6 * dimensions + 40e-9 * wide_keys * finite(job.population) * finite(2**dimensions)


def loading(settings: Settings) -> float:
    return 0.0


def make(cells: Cells, settings: Settings) -> Engine:
    with _loading():
        from .engine import SparseEngine
    return SparseEngine(cells, settings)
