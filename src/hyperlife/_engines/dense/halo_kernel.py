"""Copies runs of cells within each xy layer of a bitmap, to fill a halo."""

from ..._compiler.language import Int64s, Uint64s, kernel, traced
from ..._compiler.vectors import Bits, Pointer


@traced
def read_run(words: Pointer, bit: Bits) -> Bits:
    return words.load(bit >> 6) >> (bit & 63)


@traced
def mirrored(run: Bits, length: Bits) -> Bits:
    return run.mirrored() >> (length.like(64) - length)


@traced
def write_run(words: Pointer, bit: Bits, length: Bits, run: Bits) -> None:
    mask = length.like(-1) >> (length.like(64) - length) << (bit & 63)
    words.store(bit >> 6, words.load(bit >> 6) & ~mask | run << (bit & 63) & mask)


@kernel
def fill(_: None, words: Uint64s, bits: int, layer_bits: int, runs: Int64s, count: int) -> int:
    """A run is its lowest bit, that of its source, and its length, which if negative mirrors it.

    Each of the two lies within one word.
    """
    for layer in range(0, bits, layer_bits):
        for at in range(0, 3 * count, 3):
            run, length = read_run(words, layer + runs[at + 1]), abs(runs[at + 2])
            if runs[at + 2] < 0:
                run = mirrored(run, length)
            write_run(words, layer + runs[at], length, run)
    return 0


AS_WRITTEN = True
ENTRIES = (fill,)
