"""Which stencil runs a transition, and with what masks."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._rules.counts import Counts
from .._rules.lookup import Lookup as LookupRule
from .._rules.marked import Marked
from .._rules.neighbourhood import MOORE, Neighbourhood
from .._rules.transition import Transition
from .ageing import Ageing
from .circuits import Offset, sum_planes
from .history import History
from .lookup import Lookup
from .moore import Moore
from .shaped import Shaped
from .stencil import Stencil

_MOST_SHAPED_DIMENSIONS = 32
# Up to here, masks cover every sum of the block. Beyond, they cover those of so many planes.
_MOST_TABLED_DIMENSIONS = 4
_TABLED_PLANES = (5, 8)


def has_stencil(transition: Transition, dimensions: int) -> bool:
    if isinstance(transition, Marked):
        return transition.kind == "History" and has_stencil(transition.base, dimensions)
    if not isinstance(transition, Counts):
        return isinstance(transition, LookupRule)
    around = transition.neighbourhood
    if around.range > 1 or transition.state_weights:
        return False
    if around == MOORE:
        return True
    if dimensions > _MOST_SHAPED_DIMENSIONS:
        return False
    return {around.weight(offset) for offset in _offsets(around, dimensions)} == {1}


def special_stencil(transition: Transition, dimensions: int) -> Stencil:
    """The stencil that holds this rule, and needs no masks."""
    base = _base(transition)
    fate: Moore | Shaped | Lookup
    if isinstance(base, LookupRule):
        fate = Lookup(sum(lives << block for block, lives in enumerate(base.table)))
    elif base.neighbourhood == MOORE:
        rule = tuple(sorted(base.birth)), tuple(sorted(n + 1 for n in base.survival))
        fate = Moore(1 << sum_planes(base), rule)
    else:
        offsets = _offsets(base.neighbourhood, dimensions)
        rule = tuple(sorted(base.birth)), tuple(sorted(base.survival))
        fate = Shaped(len(offsets) + 1, rule, offsets)
    return Stencil(fate, _states(transition, transition.states))


def general_stencil(transition: Transition, dimensions: int) -> Stencil | None:
    """The stencil for all rules of this neighbourhood and number of planes.

    There is none for Moore counts past 250 or so, whose masks would take too long to go through.
    """
    base = _base(transition)
    fate: Moore | Shaped | Lookup
    if isinstance(base, LookupRule):
        fate = Lookup(None)
    elif base.neighbourhood != MOORE:
        offsets = _offsets(base.neighbourhood, dimensions)
        fate = Shaped(len(offsets) + 1, None, offsets)
    elif dimensions <= _MOST_TABLED_DIMENSIONS:
        fate = Moore(3 ** max(dimensions, 2) + 1, None)
    elif enough := [planes for planes in _TABLED_PLANES if planes >= sum_planes(base)]:
        fate = Moore(1 << enough[0], None)
    else:
        return None
    return Stencil(fate, _states(transition, 2 if transition.states == 2 else None))


def mask_words(stencil: Stencil, phases: Sequence[Transition]) -> NDArray[np.uint64]:
    """For `Stencil.masks_at`: a row of words for each phase. It is never empty."""
    if not stencil.mask_count:
        return np.zeros((len(phases), 1), np.uint64)
    return np.negative(mask_bits(stencil, phases), dtype=np.int64).view(np.uint64)


def mask_bits(stencil: Stencil, transitions: Sequence[Transition]) -> NDArray[np.uint8]:
    """A row of 0s and 1s for each of the rules that share a general stencil."""
    count = stencil.fate.mask_count
    rows = []
    for transition in transitions:
        base, row = _base(transition), bytearray(stencil.mask_count)
        if isinstance(base, LookupRule):
            row[:count] = base.table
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


def _base(transition: Transition) -> Counts | LookupRule:
    base = transition.base if isinstance(transition, Marked) else transition
    assert isinstance(base, Counts | LookupRule)
    return base


def _states(transition: Transition, states: int | None) -> Ageing | History:
    if isinstance(transition, Marked):
        return History(_offsets(transition.neighbourhood, 2))
    return Ageing((transition.states - 1).bit_length(), states)


@cache
def _offsets(neighbourhood: Neighbourhood, dimensions: int) -> tuple[Offset, ...]:
    return neighbourhood.offsets(max(dimensions, 2))
