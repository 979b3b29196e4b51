"""A module's kernels for a rule: general at first, and specialised once that will repay."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._compiler import Kernels, Readiness, kernels_if_ready, load_kernels, readiness
from .._compiler.loader import is_loaded
from .._rules.transition import Transition
from .choice import general_stencil, mask_words, special_stencil
from .scope import effort, is_life
from .stencil import Stencil

# The processor time of a specialised kernel: finding its circuit, and compiling it.
COMPILE_SECONDS = 4.0
_forced: bool | None = None

Phases = tuple[Transition, ...]


class Ready(NamedTuple):
    stencil: Stencil
    kernels: Kernels
    masks: NDArray[np.uint64]  # [phase, mask]


class RuleKernels:
    """Get one from `rule_kernels`. Every `current` has the same planes, and no more sum planes."""

    def __init__(self, module: str, phases: Phases, dimensions: int, first: Stencil) -> None:
        self._module, self._phases, self._dimensions = module, phases, dimensions
        self.current = Ready(first, load_kernels(module, first), mask_words(first, phases))
        self._spent = 0.0
        self._next_look = 0.0
        # About the share of the time that going through the masks takes.
        count = first.mask_count if len(phases) == 1 else 0
        self._saving = count / (count + 20)

    def review(self, spent: float, ahead: float = 0.0) -> bool:
        """Note more seconds spent in `current`, and those to come. True if it has changed.

        It never waits for a compiler.
        """
        self._spent += spent
        at_stake = (self._spent + ahead) * self._saving
        if at_stake <= Readiness.CACHED.value or self._spent < self._next_look or _forced is False:
            return False
        self._next_look = self._spent + 0.1
        special = special_stencil(self._phases[0], self._dimensions)
        kernels = kernels_if_ready(self._module, special, start=at_stake > COMPILE_SECONDS)
        if kernels:
            self.current = Ready(special, kernels, mask_words(special, self._phases))
            self._saving = 0.0
        return kernels is not None


def rule_kernels(module: str, phases: Phases, dimensions: int) -> RuleKernels:
    """Runs of one rule share these, so that many short ones add up to a reason to specialise."""
    make = _shared if _forced is None else RuleKernels
    return make(module, phases, dimensions, first_stencil(module, phases, dimensions))


def rule_readiness(module: str, phases: Phases, dimensions: int) -> Readiness:
    found = readiness(module, first_stencil(module, phases, dimensions))
    is_free = _forced is not None and found != Readiness.IMPOSSIBLE
    return Readiness.LOADED if is_free else found


def rule_effort(module: str, phases: Phases, dimensions: int) -> float:
    """`scope.effort` for the stencil that a run would start on."""
    return effort(phases[0], first_stencil(module, phases, dimensions).mask_count)


def first_stencil(module: str, phases: Phases, dimensions: int) -> Stencil:
    """The one that is quickest to get."""
    generals = [general_stencil(phase, dimensions) for phase in phases]
    if len(phases) > 1:
        assert all(generals), "two phases run only as data"
        return max(filter(None, generals), key=lambda stencil: stencil.mask_count)
    general, special = generals[0], special_stencil(phases[0], dimensions)
    if not general or _forced or is_life(phases[0]):
        return special
    if _forced is False:
        return general
    if is_loaded(module, special):
        return special
    if is_loaded(module, general) or readiness(module, special) != Readiness.CACHED:
        return general
    return special


def always_specialised() -> AbstractContextManager[None]:
    """For tests and benchmarks: wait for each rule's own kernels, as a long run would get them.

    Under this and `never_specialised`, `auto` is told that compiling takes no time.
    """
    return _forcing(True)


def never_specialised() -> AbstractContextManager[None]:
    """For tests and benchmarks: take every rule but Life as data, whatever is cached."""
    return _forcing(False)


@contextmanager
def _forcing(specialised: bool) -> Iterator[None]:
    global _forced
    before, _forced = _forced, specialised
    try:
        yield
    finally:
        _forced = before


_shared = lru_cache(64)(RuleKernels)
