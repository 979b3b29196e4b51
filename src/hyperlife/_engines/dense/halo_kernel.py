"""Copies runs of cells within each xy layer of a bitmap, to fill a halo."""

from ..._compiler.language import U64, Array, Record, kernel, mirrored, unsigned_shift


class HaloRun(Record):
    """The lowest bit of a run and of its source. Each of the two lies within one word."""

    to: int
    source: int
    length: int  # negative if the run is a mirror image


@kernel
def fill(words: Array[U64], bits: int, layer_bits: int, runs: Array[HaloRun], count: int) -> None:
    for layer in range(0, bits, layer_bits):
        for number in range(count):
            run = runs[number]
            to, source, unused = layer + run.to, layer + run.source, 64 - abs(run.length)
            cells = words[source >> 6] >> (source & 63)
            if run.length < 0:
                cells = unsigned_shift(mirrored(cells), unused)
            mask = unsigned_shift(-1, unused) << (to & 63)
            words[to >> 6] = words[to >> 6] & ~mask | cells << (to & 63) & mask


ENTRIES = (fill,)
