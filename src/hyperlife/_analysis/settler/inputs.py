"""A rule and a pattern's cells, in the forms that the kernel takes."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._rules import MOORE, VON_NEUMANN, Counts, Transition, is_life_like
from ..._rules.transition import aged
from ..proofs.automaton import Automaton
from ..proofs.clusters import CellRows
from .records import EAST, FLIES, MARGIN, SOUTH

_SOUTH_EAST_GLIDER = (".#. ..# ###", "#.# .## .#.", "..# #.# .##", "#.. .## ##.")
_FACE_BITS = 5  # hold a count of von Neumann neighbours


class KeyFields:
    """Turns cells into keys and back. Coordinates count from the keys' centre."""

    def __init__(self, automaton: Automaton) -> None:
        self.state_bits = (automaton.transition.states - 2).bit_length()
        self.bits = min(31, (62 - self.state_bits) // automaton.dimensions)
        self.shifts = self.state_bits + self.bits * np.arange(automaton.dimensions)
        self.strides = 1 << self.shifts
        self.ones = int(self.strides.sum())
        self.centre = self.ones << max(self.bits - 2, 0)
        # A pattern may start with coordinates from 0 up to below this.
        self.widest = 2 ** max(self.bits - 2, 0) - MARGIN

    def keys(self, frame: CellRows) -> NDArray[np.int64]:
        keys: NDArray[np.int64] = frame[:, :-1] @ self.strides + frame[:, -1] + (self.centre - 1)
        return keys

    def frame(self, keys: NDArray[np.int64], origin: int | None = None) -> CellRows:
        """With an `origin`, the keys are differences that count from it."""
        half = self.ones << self.bits - 1
        keys = keys + (half - (self.centre if origin is None else origin))
        frame = np.empty((len(self.shifts) + 1, len(keys)), np.int64)
        frame[:-1] = (keys >> self.shifts[:, None] & (1 << self.bits) - 1) - (1 << self.bits - 1)
        frame[-1] = (keys & (1 << self.state_bits) - 1) + 1
        return frame.T


class FateTable(NamedTuple):
    """See `Lists`."""

    own_bits: int
    shifts: list[int]
    table: NDArray[np.uint8]  # its length is a power of two


def has_fates(transition: Transition, dimensions: int) -> bool:
    """Whether the kernel can run the rule."""
    neighbourhood = transition.neighbourhood
    if not transition.ages or neighbourhood.range > 1:
        return False
    if transition.has_b0 or neighbourhood.weights:
        return False
    return neighbourhood in (MOORE, VON_NEUMANN) or (
        neighbourhood.shape == "hexagonal" and dimensions == 2
    )


def fates_of(automaton: Automaton) -> FateTable:
    rule, own_bits = automaton.transition, (automaton.transition.states - 1).bit_length()
    own = np.arange(1 << own_bits).astype(np.uint8)
    if isinstance(rule, Counts) and rule.neighbourhood == MOORE:
        shifts = [0, 0] * automaton.dimensions
        counts = np.arange(1 << (3**automaton.dimensions).bit_length())[:, None] - (own == 1)
        table = rule.next_states(np.broadcast_to(own, counts.shape), counts)
    elif isinstance(rule, Counts) and rule.neighbourhood == VON_NEUMANN:
        shifts = [_FACE_BITS] * 2 * automaton.dimensions
        counts = (np.arange(1 << 2 * _FACE_BITS)[:, None] >> _FACE_BITS) + 0 * own
        table = rule.next_states(np.broadcast_to(own, counts.shape), counts)
    else:
        shifts = [1, 2, 3, 6]
        places = np.add.outer([3, 0, 6], [1, 0, 2])
        blocks = (np.arange(512)[:, None, None] >> places & 1).astype(np.uint8)
        lives = np.repeat(rule.apply(blocks, 2).reshape(-1, 1) == 1, len(own), axis=1)
        table = aged(np.broadcast_to(own, lives.shape), lives, rule.states)
    return FateTable(own_bits, shifts, table.reshape(-1))


def glider_headings(rule: Transition) -> Iterator[tuple[int, int]]:
    """Each picture of a glider and its heading, if the rule has one that nothing can overtake.

    These rules run Life's glider. They also share Conway's speed limit, since without B1, B2, S4
    and S5 the foremost x + y of any pattern grows by at most 1 in two generations.
    """
    if not is_life_like(rule):
        return
    if not ({3} <= rule.birth <= {3, 6, 7, 8} and {2, 3} <= rule.survival <= {0, 2, 3, 6, 7, 8}):
        return
    for phase, east, south in product(_SOUTH_EAST_GLIDER, (0, EAST), (0, SOUTH)):
        rows = [row if east else row[::-1] for row in phase.split()[:: 1 if south else -1]]
        picture = sum(1 << place for place, cell in enumerate("".join(rows)) if cell == "#")
        yield picture, FLIES | east | south
