"""What the Larger than Life kernel and its caller agree on."""

from typing import NamedTuple

LANES = 64  # cells at a time; a row is longer
# The plan: how many taps and runs; the counts in a ring; and the rule's figures.
TAPS, RUNS, RING, CENTRE, STATES = range(5)


class Form(NamedTuple):
    """The kernel's constant, which all ranges of a shape share. Known loops are unrolled."""

    bits: int  # of a count
    steps: tuple[int, ...]  # of each running sum: 1 or 2 along a row, or 0 for one between rows
    counts: tuple[int, int]  # of taps and of runs, or 0 for as many as the plan says
