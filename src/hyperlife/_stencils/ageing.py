"""Generations: state 1 is alive, and a cell that does not survive counts up until it is dead."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_

from .._compiler.gates import Plane
from .circuits import Masks, any_of


@dataclass(frozen=True)
class Ageing:
    """Without `states`, mask i is bit i of the last state. One plane has no ageing at all."""

    planes: int
    states: int | None

    @property
    def mask_count(self) -> int:
        return 0 if self.states else self.planes

    def shown(self, state: Sequence[Plane]) -> list[Plane]:
        if self.planes == 1 or self.states == 3:
            return [state[0]]
        return [state[0] & ~any_of(state[1:])]

    def after(self, state: Sequence[Plane], lives: Plane, masks: Masks) -> list[Plane]:
        """The next state, given the fate that a two-state rule would give."""
        if self.planes == 1:
            return [lives]
        first, *rest = state
        is_ageing = any_of(rest)
        lives = lives & ~is_ageing
        if self.states == 3:
            return [lives, first & ~lives]
        goes_on = (first | is_ageing) & ~lives
        # No state is above the last, so only the last has all of its bits.
        if not self.states:
            goes_on &= any_of([masks(i) & ~plane for i, plane in enumerate(state)])
        elif self.states < 1 << self.planes:
            goes_on &= ~reduce(and_, (p for i, p in enumerate(state) if self.states - 1 >> i & 1))
        after, carry = [lives | goes_on & ~first], first
        for plane in rest:
            after.append(goes_on & (plane ^ carry))
            carry = carry & plane
        return after
