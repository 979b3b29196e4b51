"""What the Larger than Life kernel and its caller agree on."""

from typing import NamedTuple

from ..._compiler.records import U8, Array, Record

LANES = 64  # cells at a time; a row is longer


class SumsForm(NamedTuple):
    """The kernel's constant, which all ranges of a shape share."""

    bits: int  # of a count
    down: int  # how many running sums go between rows
    across: tuple[int, ...]  # the step, 1 or 2, of each that goes along a row
    # How many taps and runs, if they are few enough to unroll, and otherwise 0.
    taps: int
    runs: int


class Tap(Record):
    offset: int
    factor: int


class Sweep(Record):
    """One rule on one layout of blocks."""

    form: SumsForm
    taps: Array[Tap]
    tap_count: int
    # A run is three vectors: a count, how many more follow, and in each byte the state that lives.
    runs: Array[U8]
    run_count: int
    steps: Array[int]  # of the running sums between rows
    # What each sum along a row carries to the next vector, and then a ring for each between rows.
    rings: Array[U8]
    ring: int  # the counts in each, a power of two
    states: int
    has_b0: int
