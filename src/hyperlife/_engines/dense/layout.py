"""Sizes that the plane and volume kernels and the dense engine agree on."""

from ..._jit.buffers import LANES

SLACK = 16  # words around a plane, so that vector loads near its ends stay in bounds
BLOCK_HALO = 32


def dense_kernel(dimensions: int) -> str:
    return f"_engines.dense.{'plane' if dimensions <= 2 else 'volume'}_kernel"


def band_rows(height: int) -> int:
    """The rows in each lane of a dealt volume."""
    return height if height < LANES else (height + LANES - 1) // LANES
