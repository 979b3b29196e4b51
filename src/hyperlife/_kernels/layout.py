"""Sizes and field numbers that the dense kernels and their engine agree on."""

LANES = 8  # 64-bit words in a vector
SLACK = 16  # words before and after a board, so that vector loads near its ends stay in bounds
BLOCK_WORDS = 7
BLOCK_HALO = 32
