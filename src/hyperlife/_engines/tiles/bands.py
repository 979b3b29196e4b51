"""Cuts the plane into bands of rows with about as many tiles awake in each, one for a thread."""

import numpy as np
from numpy.typing import NDArray

from ..._compiler.records import aligned_zeros, dtype_of
from .records import MOST_WOKEN, Band, Banding

# With fewer tiles awake than this for each thread, meeting costs more than sharing saves.
LEAST_A_BAND = 96
_MOST_BANDS = 64
_SAMPLED_ROWS = 4096
# Cutting the bands afresh takes about as long as so many visits.
_VISITS_A_CUT = 6000


def useful_threads(awake: int, threads: int) -> int:
    return max(1, min(threads, awake // LEAST_A_BAND, _MOST_BANDS))


def bytes_needed(awake: int, count: int) -> int:
    return 8 * count * _places(awake, count) + 16 * awake


def cut(rows: NDArray[np.uint32], count: int, generation: int, visit: int) -> Banding | None:
    """Bands for awake tiles in these rows, to go on until that generation or visit at most.

    None if the tiles lie in too few rows to be shared.
    """
    sample = np.sort(rows[:: len(rows) // _SAMPLED_ROWS + 1])
    borders = sample[len(sample) * np.arange(1, count) // count].astype(np.int64)
    longest = int(np.bincount(np.searchsorted(borders, rows, "right")).max())
    places = _places(len(rows), count)
    if longest > 0.8 * len(rows) or MOST_WOKEN * longest >= places:
        return None
    bands = aligned_zeros(count, dtype_of(Band))
    bands["top_row"][1:], bands["bottom_row"] = borders, [*borders - 1, 2**32]
    return Banding(
        count=count,
        bands=bands,
        queues=np.empty(2 * count * places, np.uint32),
        places=places,
        last_generation=generation,
        last_visit=visit,
        patience=_VISITS_A_CUT + len(rows),
    )


def _places(awake: int, count: int) -> int:
    """A band may grow to three times its share."""
    return 3 * MOST_WOKEN * awake // count
