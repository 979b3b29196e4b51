"""Rule 30 on a ring, beside the three NumPy operations that it takes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from hyperlife import Universe

from .harness import agree, table, timed

TRIES = 3
RINGS = ((100, 20_000), (10_000, 10_000), (1_000_000, 2_000))  # cells and generations


def numpy_rule_30(row: np.ndarray, generations: int) -> np.ndarray:
    now, spare = np.pad(row, 1, mode="wrap"), np.empty(len(row) + 2, np.uint8)
    for _ in range(generations):
        inner = np.bitwise_or(now[1:-1], now[2:], out=spare[1:-1])
        inner ^= now[:-2]
        spare[0], spare[-1] = inner[-1], inner[0]
        now, spare = spare, now
    return now[1:-1]


def ours(row: np.ndarray, generations: int) -> np.ndarray:
    universe = Universe(row, rule="Rule 30", edges="wrap", engine="dense", threads=1)
    universe.step(generations)
    return universe.to_array()


def rows() -> Iterator[tuple[object, ...]]:
    for cells, generations in RINGS:
        row = np.random.default_rng(1).integers(2, size=cells, dtype=np.uint8)
        own, numpy = (partial(run, row, generations) for run in (ours, numpy_rule_30))
        agree("Rule 30", np.array_equal(own(), numpy()), True)
        seconds, theirs = (min(timed(run) for _ in range(TRIES)) for run in (own, numpy))
        yield (
            f"{cells:,}",
            f"{generations:,}",
            f"{seconds * 1e3:.1f} ms",
            f"{theirs / seconds:.1f}×",
        )


def run() -> None:
    table("Rule 30 on a ring", ("Cells", "Generations", "hyperlife", "Tuned NumPy"), rows())
