"""Which stencil runs a transition, with what masks, and when its kernels change to a better one."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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


def _the_stencil(stencil: Stencil, dimensions: int) -> Stencil:
    return stencil


class Ready(NamedTuple):
    stencil: Stencil
    kernels: Kernels
    masks: NDArray[np.uint64]  # [phase, mask]


class RuleKernels:
    """Get one from `rule_kernels`. Every `current` has the same planes, and no more sum planes."""

    def __init__(
        self,
        module: str,
        phases: Phases,
        dimensions: int,
        first: Stencil,
        may_change: bool,
        constant: Constant = _the_stencil,
    ) -> None:
        self._module, self._phases, self._dimensions = module, phases, dimensions
        self._constant = constant
        kernels = load_kernels(module, constant(first, dimensions))
        self.current = Ready(first, kernels, mask_words(first, phases))
        self._demand = Demand((module, phases, dimensions))
        # About the share of the time that going through the masks takes.
        count = first.mask_count if may_change and len(phases) == 1 else 0
        self._saving = count / (count + 20)

    def review(self, spent: float, ahead: float = 0.0) -> bool:
        """Note more seconds spent in `current`, and those to come. True if it has changed."""
        if not self._saving:
            return False
        self._demand.lose(spent * self._saving)
        if not self._demand.may_pay(ahead := ahead * self._saving):
            return False
        special = special_stencil(self._phases[0], self._dimensions)
        constant = self._constant(special, self._dimensions)
        if kernels := self._demand.kernels(self._module, constant, ahead, wait=False):
            self.current = Ready(special, kernels, mask_words(special, self._phases))
            self._saving = 0.0
        return kernels is not None


def rule_kernels(
    module: str,
    phases: Phases,
    dimensions: int,
    specialised: bool | None = None,
    constant: Constant = _the_stencil,
) -> RuleKernels:
    """Runs of one rule share these, so that many short ones add up to a reason to specialise.

    `specialised` is the setting of that name: True waits for the rule's own kernels, as a long run
    would get them, and False takes every rule but Life as data, whatever is cached.
    """
    first = first_stencil(module, phases, dimensions, specialised, constant)
    return _shared(module, phases, dimensions, first, specialised is None, constant)


def rule_readiness(
    module: str, phases: Phases, dimensions: int, constant: Constant = _the_stencil
) -> Readiness:
    first = first_stencil(module, phases, dimensions, None, constant)
    return readiness(module, constant(first, dimensions))


def first_stencil(
    module: str,
    phases: Phases,
    dimensions: int,
    specialised: bool | None = None,
    constant: Constant = _the_stencil,
) -> Stencil:
    """The one that is quickest to get."""
    general, special = _stencils(phases, dimensions)
    if general is special or specialised:
        return special
    if specialised is False:
        return general
    own, shared = constant(special, dimensions), constant(general, dimensions)
    if is_loaded(module, own):
        return special
    if is_loaded(module, shared) or readiness(module, own) != Readiness.CACHED:
        return general
    return special


@lru_cache(64)
def _stencils(phases: Phases, dimensions: int) -> tuple[Stencil, Stencil]:
    """The general one and the special one, or the same one twice where there is no choice."""
    generals = [general_stencil(phase, dimensions) for phase in phases]
    if len(phases) > 1:
        assert all(generals), "two phases run only as data"
        general = max(filter(None, generals), key=lambda stencil: stencil.mask_count)
        return general, general
    special = special_stencil(phases[0], dimensions)
    return special if is_life(phases[0]) else generals[0] or special, special


_shared = lru_cache(64)(RuleKernels)
