"""Which stencil runs a transition, and with what masks."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._rules.counts import Counts
from .._rules.neighbourhood import MOORE
from .._rules.transition import Transition
from .counts import Moore, Shaped
from .lookup import CENTRE, BlockTable, Isotropic, MiddleRow, standard_blocks
from .scope import ISOTROPIC_MASKS, general_masks, offsets_of, sum_planes
from .scope import has_stencil as has_stencil
from .states import Ageing, History
from .stencil import Stencil


def special_stencil(transition: Transition, dimensions: int) -> Stencil:
    """The stencil that holds this rule, and needs no masks."""
    base = transition.unmarked
    fate: Moore | Shaped | BlockTable
    if not isinstance(base, Counts):
        fate = BlockTable(sum(lives << block for block, lives in enumerate(base.block_table)))
    elif base.neighbourhood == MOORE:
        rule = tuple(sorted(base.birth)), tuple(sorted(n + 1 for n in base.survival))
        fate = Moore(1 << sum_planes(base), rule)
    else:
        offsets = offsets_of(base.neighbourhood, dimensions)
        rule = tuple(sorted(base.birth)), tuple(sorted(base.survival))
        fate = Shaped(len(offsets) + 1, rule, offsets)
    return Stencil(fate, _states(transition, transition.states))


def general_stencil(transition: Transition, dimensions: int) -> Stencil | None:
    """The stencil for all rules of this neighbourhood and number of planes, if there is one."""
    base, sums = transition.unmarked, general_masks(transition, dimensions) // 2
    fate: Moore | Shaped | BlockTable
    if not sums:
        return None
    if base.dimensions == 1:
        fate = MiddleRow(None)
    elif not isinstance(base, Counts):
        fate = (Isotropic if 2 * sums == ISOTROPIC_MASKS else BlockTable)(None)
    elif base.neighbourhood == MOORE:
        fate = Moore(sums, None)
    else:
        fate = Shaped(sums, None, offsets_of(base.neighbourhood, dimensions))
    return Stencil(fate, _states(transition, 2 if transition.states == 2 else None))


def mask_words(stencil: Stencil, phases: Sequence[Transition]) -> NDArray[np.uint64]:
    """For `registers.masks_at`: a row of words for each phase. It is never empty."""
    if not stencil.mask_count:
        return np.zeros((len(phases), 1), np.uint64)
    return np.negative(mask_bits(stencil, phases), dtype=np.int64).view(np.uint64)


def mask_bits(stencil: Stencil, transitions: Sequence[Transition]) -> NDArray[np.uint8]:
    """A row of 0s and 1s for each of the rules that share a general stencil."""
    count = stencil.fate.mask_count
    rows = []
    for transition in transitions:
        base, row = transition.unmarked, bytearray(stencil.mask_count)
        if isinstance(stencil.fate, Isotropic):
            for n, block in enumerate(standard_blocks()):
                birth, survival = base.block_table[block], base.block_table[block | 1 << CENTRE]
                row[2 * n : 2 * n + 2] = birth, birth ^ survival
        elif not isinstance(base, Counts):
            row[:count] = (
                base.block_table[:64:8] if isinstance(stencil.fate, MiddleRow) else base.block_table
            )
        else:
            itself = base.neighbourhood == MOORE
            places = [2 * n for n in base.birth] + [2 * (n + itself) + 1 for n in base.survival]
            for place in places:
                if 0 <= place < count:
                    row[place] = 1
        for plane in range(stencil.states.mask_count):
            row[count + plane] = transition.states - 1 >> plane & 1
        rows.append(row)
    bits = np.frombuffer(bytearray().join(rows), np.uint8).reshape(len(rows), -1)
    if not isinstance(stencil.fate, Isotropic):
        bits[:, :count] = coefficients(bits[:, :count])
    return bits


def coefficients(fates: NDArray[np.uint8]) -> NDArray[Any]:
    """Truth tables along the last axis, as the masks of `circuits.polynomial`."""
    return (fates @ _subsets(fates.shape[-1])).astype(np.int32) & 1


@cache
def _subsets(count: int) -> NDArray[np.float32]:
    """Entry [a, b] says whether b has every bit of a."""
    numbers = np.arange(count, dtype=np.int16)
    return np.array(numbers[:, None] & ~numbers == 0, np.float32)


def _states(transition: Transition, states: int | None) -> Ageing | History:
    if transition.marks:
        return History(offsets_of(transition.neighbourhood, 2))
    return Ageing((transition.states - 1).bit_length(), states)
