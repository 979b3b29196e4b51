"""Which stencil runs a transition, with what masks, and when its kernels change to a better one."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .._base.lazy import cached_property
from .._compiler import Kernels, Readiness, is_loaded, load_kernels, readiness
from .._compiler.demand import Demand
from .._rules.counts import Counts
from .._rules.neighbourhood import MOORE
from .._rules.transition import Transition
from . import ISOTROPIC_MASKS, general_masks, is_life, offsets_of, sum_planes
from .fates import CENTRE, BlockTable, Isotropic, MiddleRow, Moore, Shaped, standard_blocks
from .stencil import Ageing, History, Stencil

Phases = tuple[Transition, ...]
# What a module is compiled for, given a stencil and the dimensions.
Constant = Callable[[Stencil, int], Hashable]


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
        bits[:, :count] = (bits[:, :count] @ _subsets(count)).astype(np.int32) & 1
    return bits


@cache
def _subsets(count: int) -> NDArray[np.float32]:
    """Entry [a, b] says whether b has every bit of a. It makes a truth table a `polynomial`."""
    numbers = np.arange(count, dtype=np.int16)
    return np.array(numbers[:, None] & ~numbers == 0, np.float32)


def _states(transition: Transition, states: int | None) -> Ageing | History:
    if transition.marks:
        return History(offsets_of(transition.neighbourhood, 2))
    return Ageing((transition.states - 1).bit_length(), states)


class Ready(NamedTuple):
    stencil: Stencil
    kernels: Kernels
    masks: NDArray[np.uint64]  # [phase, mask]


class RuleKernels:
    """A module's kernels for a rule: general at first, and specialised once that will repay.

    Get one from `rule_kernels`. `specialised` is the setting of that name: True waits for the
    rule's own kernels, as a long run would get them, and False takes every rule but Life as data.
    """

    def __init__(
        self,
        module: str,
        phases: Phases,
        dimensions: int,
        specialised: bool | None = None,
        constant: Constant = lambda stencil, dimensions: stencil,
    ) -> None:
        self._module, self._phases, self._dimensions = module, phases, dimensions
        self._constant = constant
        self._demand = Demand((module, phases, dimensions))
        general, special = _stencils(phases, dimensions)
        # No later stencil has other planes than this, or more sum planes.
        self.widest = special if specialised else general
        self._best = general if specialised is False else special

    @cached_property
    def current(self) -> Ready:
        """Nothing is loaded until this is read."""
        stencil = self.quickest()
        kernels = load_kernels(self._module, self._constant_for(stencil))
        return Ready(stencil, kernels, mask_words(stencil, self._phases))

    def loaded(self) -> Self:
        _ = self.current
        return self

    def quickest(self) -> Stencil:
        """The stencil whose kernels are quickest to get."""
        own, shared = self._constant_for(self._best), self._constant_for(self.widest)
        if self._best is self.widest or is_loaded(self._module, own):
            return self._best
        if is_loaded(self._module, shared) or readiness(self._module, own) != Readiness.CACHED:
            return self.widest
        return self._best

    def readiness(self) -> Readiness:
        return readiness(self._module, self._constant_for(self.quickest()))

    def review(self, spent: float, ahead: float = 0.0) -> bool:
        """Note more seconds spent in `current`, and those to come. True if it has changed."""
        if self.current.stencil is self._best:
            return False
        # About the share of the time that going through the masks takes.
        saving = self.widest.mask_count / (self.widest.mask_count + 20)
        self._demand.lose(spent * saving)
        if not self._demand.may_pay(ahead := ahead * saving):
            return False
        own = self._constant_for(self._best)
        if kernels := self._demand.kernels(self._module, own, ahead, wait=False):
            self.current = Ready(self._best, kernels, mask_words(self._best, self._phases))
        return kernels is not None

    def _constant_for(self, stencil: Stencil) -> Hashable:
        return self._constant(stencil, self._dimensions)


# Runs of one rule share these, so that many short ones add up to a reason to specialise.
rule_kernels = lru_cache(64)(RuleKernels)


def _stencils(phases: Phases, dimensions: int) -> tuple[Stencil, Stencil]:
    """The general one and the special one, or the same one twice where there is no choice."""
    generals = [general_stencil(phase, dimensions) for phase in phases]
    if len(phases) > 1:
        assert all(generals), "two phases run only as data"
        general = max(filter(None, generals), key=lambda stencil: stencil.mask_count)
        return general, general
    special = special_stencil(phases[0], dimensions)
    return special if is_life(phases[0]) else generals[0] or special, special
