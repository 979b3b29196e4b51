"""Sizes that the plane and volume kernels and the dense engine agree on."""

LANES = 8  # 64-bit words in the widest vector
SLACK = 16  # words around a plane, so that vector loads near its ends stay in bounds
BLOCK_HALO = 32


def dense_kernel(dimensions: int) -> str:
    return "plane" if dimensions <= 2 else "volume"


def band_rows(height: int) -> int:
    """The rows in each lane of a dealt volume."""
    return height if height < LANES else (height + LANES - 1) // LANES
