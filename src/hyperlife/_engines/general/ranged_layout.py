"""What the Larger than Life kernel and its caller agree on."""

from typing import NamedTuple

LANES = 64  # cells at a time; a row is longer
# The plan: how many taps and runs; the counts in a ring; and the rule's figures.
TAPS, RUNS, RING, STATES, HAS_B0 = range(5)


class Form(NamedTuple):
    """The kernel's constant, which all ranges of a shape share. Known loops are unrolled."""

    bits: int  # of a count
    down: int  # how many running sums go between rows
    across: tuple[int, ...]  # the step, 1 or 2, of each that goes along a row
    counts: tuple[int, int]  # of taps and of runs, or 0 for as many as the plan says
