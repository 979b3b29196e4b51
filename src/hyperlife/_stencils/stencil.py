"""One cell's step as a circuit: state planes in, state planes out.

A state is a list of planes, which are the bits of its number, lowest first. A stencil either holds
its rule, or takes it as masks and so serves all rules of its shape. `choice` makes both kinds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .._compiler.gates import Plane
from .circuits import Masks, Offset
from .counts import Moore, Shaped
from .lookup import BlockTable
from .states import Ageing, History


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

    def down(
        self,
        state: Sequence[Plane],
        above: Sequence[Plane],
        level: Sequence[Plane],
        below: Sequence[Plane],
        masks: Masks,
    ) -> list[Plane]:
        """In 2-D, the next state, from what `across` gave for three rows."""
        alive = self.alive(state)
        if isinstance(self.states, History):
            lives = self.fate.down(alive, above[:-3], level[:-3], below[:-3], masks)
            return self.states.after(state, lives, (above[-3:], level[-3:], below[-3:]))
        return self.aged(state, self.fate.down(alive, above, level, below, masks), masks)

    def from_sum(self, state: Sequence[Plane], total: Sequence[Plane], masks: Masks) -> list[Plane]:
        """The next state, from the sum of `alive` over the block, in `sum_planes` planes."""
        assert isinstance(self.fate, Moore)
        return self.aged(state, self.fate.from_sum(self.alive(state), total, masks), masks)

    def from_neighbours(
        self,
        state: Sequence[Plane],
        state_at: Callable[[Offset], Sequence[Plane]],
        dimensions: int,
        masks: Masks,
    ) -> list[Plane]:
        """The next state in any dimension, given the state at each offset, x first."""

        def shown_at(offset: Offset) -> list[Plane]:
            if any(offset[dimensions:]):  # a line is a plane with nothing above or below it
                return [plane ^ plane for plane in self.shown(state)]
            return self.shown(state_at(offset[:dimensions]) if any(offset) else state)

        if dimensions > 2 and not isinstance(self.fate, BlockTable):
            lives = self.fate.from_cells(lambda offset: shown_at(offset)[0], dimensions, masks)
            return self.aged(state, lives, masks)
        above, level, below = (
            self.across(*(shown_at((x, y)) for x in (-1, 0, 1))) for y in (-1, 0, 1)
        )
        return self.down(state, above, level, below, masks)

    def aged(self, state: Sequence[Plane], lives: Plane, masks: Masks) -> list[Plane]:
        """The next state, given what `fate` says."""
        assert isinstance(self.states, Ageing)
        return self.states.after(state, lives, lambda i: masks(self.fate.mask_count + i))
