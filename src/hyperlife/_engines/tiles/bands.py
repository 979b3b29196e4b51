"""Cuts the plane into bands of rows with about as many tiles awake in each, one for a thread."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._compiler.buffers import aligned_zeros
from ..._compiler.threads import yield_address
from . import layout
from .layout import FIRST_BAND, LINE

# With fewer tiles awake than this for each thread, meeting costs more than sharing saves.
LEAST_A_BAND = 96
_MOST_BANDS = 64
_SAMPLED_ROWS = 4096
# Cutting the bands afresh takes about as long as so many visits.
_VISITS_A_CUT = 6000


class Bands(NamedTuple):
    queues: NDArray[np.uint32]
    figures: NDArray[np.int64]


def useful_threads(awake: int, threads: int) -> int:
    return max(1, min(threads, awake // LEAST_A_BAND, _MOST_BANDS))


def bytes_needed(awake: int, count: int) -> int:
    return 8 * count * _places(awake, count) + 16 * awake


def cut(rows: NDArray[np.uint32], count: int, generation: int, visit: int) -> Bands | None:
    """Bands for awake tiles in these rows, to go on until that generation or visit at most.

    None if the tiles lie in too few rows to be shared.
    """
    sample = np.sort(rows[:: len(rows) // _SAMPLED_ROWS + 1])
    borders = sample[len(sample) * np.arange(1, count) // count].astype(np.int64)
    longest = int(np.bincount(np.searchsorted(borders, rows, "right")).max())
    places = _places(len(rows), count)
    if longest > 0.8 * len(rows) or layout.MOST_WOKEN * longest >= places:
        return None
    figures = aligned_zeros(FIRST_BAND + count * LINE, np.int64)
    figures[layout.YIELD] = yield_address()
    figures[layout.BANDS : layout.PATIENCE + 1] = (
        *(count, places, generation, visit),
        _VISITS_A_CUT + len(rows),  # as much may be lost to uneven bands
    )
    bands = figures[FIRST_BAND:].reshape(count, LINE)
    bands[1:, layout.TOP_ROW], bands[:-1, layout.BOTTOM_ROW] = borders, borders - 1
    bands[-1, layout.BOTTOM_ROW] = 2**32
    return Bands(np.empty(2 * count * places, np.uint32), figures)


def _places(awake: int, count: int) -> int:
    """A band may grow to three times its share."""
    return 3 * layout.MOST_WOKEN * awake // count
