"""A module's kernels for a rule: general at first, and specialised once that will repay.

`specialised` is the setting of that name: True waits for the rule's own kernels, as a long run
would get them, and False takes every rule but Life as data, whatever is cached.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._compiler import Kernels, Readiness, load_kernels, readiness
from .._compiler.demand import Demand
from .._compiler.loader import is_loaded
from .._rules.transition import Transition
from .choice import general_stencil, mask_words, special_stencil
from .scope import is_life
from .stencil import Stencil

Phases = tuple[Transition, ...]
# What a module is compiled for, given a stencil and the dimensions.
Constant = Callable[[Stencil, int], Hashable]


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
    """Runs of one rule share these, so that many short ones add up to a reason to specialise."""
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
