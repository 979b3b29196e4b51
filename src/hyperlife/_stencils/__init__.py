"""Rules as circuits on bit planes, shared by every bit-sliced kernel.

This file says which transitions have a stencil, and is cheap to import. Engines get theirs from
`choice`. Kernels import the other modules, which import nothing of `_rules`, since all that a
kernel imports is part of its key in the cache.
"""

from functools import cache

import numpy as np

from .._rules import saturation
from .._rules.counts import Counts, is_life_like
from .._rules.neighbourhood import MOORE, Neighbourhood
from .._rules.transition import Transition

_MOST_SHAPED_DIMENSIONS = 32
# Up to here, masks cover every sum of the block. Beyond, they cover those of so many planes.
_MOST_TABLED_DIMENSIONS = 4
_TABLED_PLANES = (5, 8)
ISOTROPIC_MASKS = 106
# Of the 3x3 block, in the y axis and in a diagonal. Together they give every turn.
_REFLECTIONS = ((2, 1, 0, 5, 4, 3, 8, 7, 6), (0, 3, 6, 1, 4, 7, 2, 5, 8))


def has_stencil(transition: Transition, dimensions: int) -> bool:
    if transition.marks:
        return transition.marks == "History" and has_stencil(transition.unmarked, dimensions)
    if not isinstance(transition, Counts):
        return bool(transition.block_table)
    around = transition.neighbourhood
    if around.range > 1 or transition.state_weights:
        return False
    if around == MOORE:
        return True
    if dimensions > _MOST_SHAPED_DIMENSIONS:
        return False
    return {around.weight(offset) for offset in offsets_of(around, dimensions)} == {1}


def general_masks(transition: Transition, dimensions: int) -> int:
    """How many masks tell a general stencil the fate of a cell.

    It is 0 for Moore counts past 250 or so, whose masks would take too long to go through.
    """
    base = transition.unmarked
    if base.dimensions == 1:
        return 8
    if base.block_table:
        return ISOTROPIC_MASKS if _is_isotropic(base.block_table) else len(base.block_table)
    if base.neighbourhood != MOORE:
        return 2 * (len(offsets_of(base.neighbourhood, dimensions)) + 1)
    if dimensions <= _MOST_TABLED_DIMENSIONS:
        return 2 * (int(3 ** max(dimensions, 2)) + 1)
    return next((2 << planes for planes in _TABLED_PLANES if planes >= sum_planes(base)), 0)


def first_masks(transition: Transition, dimensions: int) -> int:
    """Of the stencil that a run starts on. Life has its own from the start."""
    return 0 if is_life(transition) else general_masks(transition, dimensions)


def effort(transition: Transition, masks: int) -> float:
    """About how many times as long as Life's a step takes in 2-D, with so many masks."""
    planes = (transition.states - 1).bit_length()
    gates = 36 if not masks and transition.unmarked.block_table else 10
    return (gates + 6 * (planes - 1) + masks) / 10


def is_life(transition: Transition) -> bool:
    return is_life_like(transition) and transition.birth == {3} and transition.survival == {2, 3}


def is_symmetric(transition: Transition, dimensions: int) -> bool:
    """Whether turning and mirroring the xy plane leave the rule as it is."""
    base = transition.unmarked
    if base.block_table and not _is_isotropic(base.block_table):
        return False
    if transition.neighbourhood == MOORE:
        return True
    offsets = set(offsets_of(transition.neighbourhood, dimensions))
    return all({(-x, y, *rest), (y, x, *rest)} <= offsets for x, y, *rest in offsets)


@cache
def offsets_of(neighbourhood: Neighbourhood, dimensions: int) -> tuple[tuple[int, ...], ...]:
    """A line is stepped as a plane with nothing above or below it."""
    return neighbourhood.offsets(max(dimensions, 2))


def _is_isotropic(table: bytes) -> bool:
    fates = np.frombuffer(table, np.uint8).reshape((2,) * 9)  # an axis for each cell of the block
    return all(fates.transpose(cells).tobytes() == table for cells in _REFLECTIONS)


def sum_planes(rule: Transition) -> int:
    """Enough for a block sum at which every cell is dead, and which stands for all above it."""
    assert isinstance(rule, Counts)
    return max(2, saturation(rule).bit_length())
