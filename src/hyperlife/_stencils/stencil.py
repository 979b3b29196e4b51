"""One cell's step as a circuit: state planes in, state planes out.

A state is a list of planes, which are the bits of its number, lowest first. A stencil either holds
its rule, or takes it as masks and so serves all rules of its shape. `choice` makes both kinds.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import and_

from .._compiler.gates import Plane
from .circuits import Circuit, Masks, Offset, add_numbers, any_of, evaluate
from .fates import BlockTable, Moore, Shaped, ThreeRows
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

    def after(self, state: Sequence[Plane], lives: Plane, walls: ThreeRows[Plane]) -> list[Plane]:
        """`walls` are those of the whole block, row by row."""
        is_touched = any_of([walls[y + 1][x + 1] for x, y in self.touching])
        lives = lives & ~(state[0] & is_touched | walls[1][1])
        return [lives, *(evaluate(_circuit(bit), [*state, lives]) for bit in (1, 2))]


@cache
def _circuit(bit: int) -> Circuit:
    states = [*_WITHOUT_LIFE, None, *_WITH_LIFE, None, None]
    return synthesise([None if state is None else bool(state >> bit & 1) for state in states])


@dataclass(frozen=True)
class Stencil:
    """The masks are those of `fate`, then those of `states`."""

    fate: Moore | Shaped | BlockTable  # whether a cell lives, from the live cells around it
    states: Ageing | History

    @property
    def planes(self) -> int:
        return self.states.planes

    @property
    def mask_count(self) -> int:
        return self.fate.mask_count + self.states.mask_count

    @property
    def is_separable(self) -> bool:
        """Whether `from_sum` applies."""
        return isinstance(self.fate, Moore) and isinstance(self.states, Ageing)

    @property
    def sum_planes(self) -> int:
        """How many planes hold every block sum that `from_sum` tells apart."""
        assert isinstance(self.fate, Moore)
        return self.fate.sum_planes

    def alive(self, state: Sequence[Plane]) -> Plane:
        return self.shown(state)[0]

    def shown(self, state: Sequence[Plane]) -> list[Plane]:
        """All that a cell's neighbours need to know of it."""
        return self.states.shown(state)

    def across(
        self, west: Sequence[Plane], here: Sequence[Plane], east: Sequence[Plane]
    ) -> tuple[Plane, ...]:
        """In 2-D, the work on three `shown` cells that the rows above and below can share."""
        return (*self.fate.across(west[0], here[0], east[0]), *west[1:], *here[1:], *east[1:])

    def down(self, state: Sequence[Plane], rows: ThreeRows[Plane], masks: Masks) -> list[Plane]:
        """In 2-D, the next state."""
        alive = self.alive(state)
        if isinstance(self.states, History):
            lives = self.fate.down(alive, [row[:-3] for row in rows], masks)
            return self.states.after(state, lives, [row[-3:] for row in rows])
        return self._aged(state, self.fate.down(alive, rows, masks), masks)

    def from_line(
        self, west: Sequence[Plane], state: Sequence[Plane], east: Sequence[Plane], masks: Masks
    ) -> list[Plane]:
        """In 1-D, the next state. A line is a plane with nothing above or below it."""
        level = self.across(*map(self.shown, (west, state, east)))
        nothing = [plane ^ plane for plane in level]
        return self.down(state, (nothing, level, nothing), masks)

    def add_along(self, axes: int, terms: Iterable[Sequence[Plane]]) -> list[Plane]:
        """The sum of `alive` along so many axes, from three sums along one fewer."""
        a, b, c = terms
        return add_numbers(a, b, c, min((3**axes).bit_length(), self.sum_planes))

    def from_sum(self, state: Sequence[Plane], total: Sequence[Plane], masks: Masks) -> list[Plane]:
        """In more dimensions, the next state from the sum of `alive` over the block."""
        fate, columns = self.fate, [[plane] for plane in total]
        assert isinstance(fate, Moore)
        lives = fate.from_columns(self.alive(state), columns, masks, block=fate.sums)
        return self._aged(state, lives, masks)

    def from_cells(
        self, state: Sequence[Plane], alive_at: Callable[[Offset], Plane], masks: Masks
    ) -> list[Plane]:
        """The same where the rule is not separable, from `alive` at each offset, x first."""
        assert isinstance(self.fate, Shaped)
        return self._aged(state, self.fate.from_cells(self.alive(state), alive_at, masks), masks)

    def _aged(self, state: Sequence[Plane], lives: Plane, masks: Masks) -> list[Plane]:
        assert isinstance(self.states, Ageing)
        return self.states.after(state, lives, lambda i: masks(self.fate.mask_count + i))
