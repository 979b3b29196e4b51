"""History: odd states are alive, the others mark the place, and state 6 kills what touches it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from .._compiler.gates import Plane
from .circuits import Circuit, Offset, any_of, evaluate
from .synthesis import synthesise

_WITHOUT_LIFE = (0, 2, 2, 4, 4, 4, 6)
_WITH_LIFE = (1, 1, 1, 3, 3, 5)  # a wall never has it


@dataclass(frozen=True)
class History:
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
