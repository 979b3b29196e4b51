"""The sparse engine: small jobs and scattered cells."""

import math

from ..._cells import Cells
from ..._rules import MOORE, VON_NEUMANN, Counts
from ..base import EngineKind, Job, Settings, finite, refusal_to_unpack


def refuses(cells: Cells, settings: Settings) -> str | None:
    rule = settings.phases[0]
    if not isinstance(rule, Counts) or rule.neighbourhood not in (MOORE, VON_NEUMANN):
        return "counts of the nearest Moore or von Neumann neighbours"
    if settings.space.is_twisted:
        return "surfaces with no twist or shift"
    return refusal_to_unpack(cells)


def pace(job: Job, settings: Settings) -> float:
    wide_keys = 20 if math.prod(job.size) > 2**60 else 1
    dimensions = len(job.size)
    spread = 2**dimensions if settings.phases[0].neighbourhood == MOORE else 2 * dimensions
    cells = math.prod(job.size) if settings.phases[0].has_b0 else job.population
    return 15e-6 * dimensions + 40e-9 * wide_keys * finite(cells) * finite(spread)


KIND = EngineKind("SparseEngine", refuses, pace)
