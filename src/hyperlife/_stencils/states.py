"""What a cell's state becomes, given whether it lives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import and_

from .._compiler.gates import Plane
from .circuits import Circuit, Masks, Offset, any_of, evaluate
from .synthesis import synthesise


@dataclass(frozen=True)
class Ageing:
    """Generations: state 1 is alive, and a cell that does not survive counts up until it is dead.

    Without `states`, mask i is bit i of the last state. One plane has no ageing at all.
    """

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


_WITHOUT_LIFE = (0, 2, 2, 4, 4, 4, 6)
_WITH_LIFE = (1, 1, 1, 3, 3, 5)  # a wall never has it


@dataclass(frozen=True)
class History:
    """Odd states are alive, the others mark the place, and state 6 kills what touches it."""

    touching: tuple[Offset, ...]
    planes = 3
    mask_count = 0

    def shown(self, state: Sequence[Plane]) -> list[Plane]:
        """The live cells, and the walls."""
        return [state[0], state[1] & state[2]]

    def after(
        self, state: Sequence[Plane], lives: Plane, walls: Sequence[Sequence[Plane]]
    ) -> list[Plane]:
        """`walls` are those of the whole block, row by row."""
        is_touched = any_of([walls[y + 1][x + 1] for x, y in self.touching])
        lives = lives & ~(state[0] & is_touched | walls[1][1])
        return [lives, *(evaluate(_circuit(bit), [*state, lives]) for bit in (1, 2))]


@cache
def _circuit(bit: int) -> Circuit:
    states = [*_WITHOUT_LIFE, None, *_WITH_LIFE, None, None]
    return synthesise([None if state is None else bool(state >> bit & 1) for state in states])
