"""Sizes that the dense kernels and their boards agree on."""

from ..._compiler.buffers import LANES

SLACK = 16  # words around a plane, so that vector loads near its ends stay in bounds
BANDS = 16  # of a block of the plane kernel
ROWS_AT_ONCE = 2  # of each band
MOST_STRIDE = 64  # generations for which a halo of one word keeps a block right


def band_rows(height: int) -> int:
    """The rows in each lane of a dealt volume."""
    return height if height < LANES else (height + LANES - 1) // LANES
