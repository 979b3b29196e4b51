"""Sizes and field numbers that the plane and volume kernels and the dense engine agree on."""

LANES = 8  # 64-bit words in a vector
BLOCK_WORDS = 7
BLOCK_HALO = 32
# A thread's scratch in the volume kernel: a ring of three slab sums, a spare one and zeros.
RING, SPARE, ZEROS, SLAB_SUMS = 3, 3, 4, 5


def dense_kernel(dimensions: int) -> str:
    return "plane" if dimensions <= 2 else "volume"
