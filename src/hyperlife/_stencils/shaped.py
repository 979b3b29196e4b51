"""Counts of some of the block: von Neumann's in any dimension, hexagonal, and the 3-D shapes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .._compiler.gates import Plane
from .circuits import Masks, Offset, compress
from .counts import Counting


@dataclass(frozen=True)
class Shaped(Counting):
    offsets: tuple[Offset, ...]

    def across(self, west: Plane, here: Plane, east: Plane) -> tuple[Plane, ...]:
        return west, here, east

    def down(
        self,
        alive: Plane,
        above: Sequence[Plane],
        level: Sequence[Plane],
        below: Sequence[Plane],
        masks: Masks,
    ) -> Plane:
        rows = (above, level, below)
        return self.from_columns(
            alive, compress([rows[y + 1][x + 1] for x, y in self.offsets]), masks
        )

    def from_cells(
        self, alive_at: Callable[[Offset], Plane], dimensions: int, masks: Masks
    ) -> Plane:
        neighbours = [*map(alive_at, self.offsets)]
        return self.from_columns(alive_at((0,) * dimensions), compress(neighbours), masks)
