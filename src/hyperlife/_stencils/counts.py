"""Whether a cell lives, from a count of its neighbours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from .._compiler.gates import Plane
from .circuits import (
    Circuit,
    Masks,
    Offset,
    add3,
    add_columns,
    add_numbers,
    compress,
    evaluate,
    polynomial,
)
from .synthesis import MOST_SEARCHED_INPUTS, synthesise

# The sums at which a dead cell lives, and those at which a live one does.
Sums = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Counting:
    """Without `rule`, mask `2 * sum + alive` is a coefficient of the rule's polynomial."""

    sums: int  # every sum is below this
    rule: Sums | None

    @property
    def mask_count(self) -> int:
        return 0 if self.rule else 2 * self.sums

    @property
    def sum_planes(self) -> int:
        return (self.sums - 1).bit_length()

    def from_columns(
        self, alive: Plane, columns: list[list[Plane]], masks: Masks, block: int | None = None
    ) -> Plane:
        """Whether the cell lives, where the planes of column i each add 2^i to its sum.

        `block` is given if the sum is of a block of so many cells, with the cell among them.
        """
        if not self.rule or sum(map(len, columns)) >= MOST_SEARCHED_INPUTS:
            columns = [[plane] for plane in add_columns(columns, self.sum_planes)[0]]
        inputs: Sequence[Plane] = [alive, *(plane for column in columns for plane in column)]
        if not self.rule:
            return polynomial(inputs, masks, self.mask_count)
        weights = tuple(1 << place for place, column in enumerate(columns) for _ in column)
        return evaluate(_circuit(self.rule, weights, block or self.sums - 1, bool(block)), inputs)


@cache
def _circuit(rule: Sums, weights: tuple[int, ...], most: int, counts_itself: bool) -> Circuit:
    birth, survival = map(frozenset, rule)
    totals = [0]
    for weight in weights:
        totals += [total + weight for total in totals]
    outputs: list[bool | None] = []  # any result will do for a sum that cannot come about
    for total in totals:
        outputs.append(total in birth if total <= most - counts_itself else None)
        outputs.append(total in survival if counts_itself <= total <= most else None)
    return synthesise(outputs)


_LIFE = ((3,), (3, 4))
# What `synthesise` finds for it, which would take half as long as the rest of a first compile.
_LIFE_CIRCUIT = ((0x74, 0, 1, 4), (0xBC, 2, 3, 4), (0x84, 1, 5, 6))


@dataclass(frozen=True)
class Moore(Counting):
    """All 3^d - 1 neighbours. The sum is of the whole block, which is separable.

    If a block can hold more than `sums - 1`, that is all ones and stands for any larger sum.
    """

    def across(self, west: Plane, here: Plane, east: Plane) -> tuple[Plane, ...]:
        """The ones and twos of the three cells, and for Life's short circuit, of the outer two."""
        if self.rule != _LIFE or getattr(here, "has_gates", False):
            return add3(west, east, here)
        ones, twos = west ^ east, west & east
        return ones ^ here, twos | (ones & here), ones, twos

    def down(
        self,
        alive: Plane,
        above: Sequence[Plane],
        level: Sequence[Plane],
        below: Sequence[Plane],
        masks: Masks,
    ) -> Plane:
        if len(level) == 4:
            return _life(alive, above, level[2:], below)
        ones, carry = add3(above[0], level[0], below[0])
        twos, fours = add3(above[1], level[1], below[1])
        if self.rule == _LIFE:
            return evaluate(_LIFE_CIRCUIT, [alive, ones, carry, twos, fours])
        return self.from_columns(alive, [[ones], [carry, twos], [fours]], masks, block=9)

    def from_sum(self, alive: Plane, total: Sequence[Plane], masks: Masks) -> Plane:
        return self.from_columns(alive, [[plane] for plane in total], masks, block=self.sums)

    def from_cells(
        self, alive_at: Callable[[Offset], Plane], dimensions: int, masks: Masks
    ) -> Plane:
        def total(later: Offset) -> list[Plane]:
            if len(later) == dimensions:
                return [alive_at(later)]
            a, b, c = (total((step, *later)) for step in (-1, 0, 1))
            needed = (3 ** (dimensions - len(later))).bit_length()
            return add_numbers(a, b, c, min(needed, self.sum_planes))

        return self.from_sum(alive_at((0,) * dimensions), total(()), masks)


def _life(
    alive: Plane, above: Sequence[Plane], beside: Sequence[Plane], below: Sequence[Plane]
) -> Plane:
    """With `across`, 19 operations on two planes each."""
    ones, carry = add3(above[0], below[0], beside[0])
    # The neighbours number `ones`, and two for each of four planes. Just one of those must be set.
    odd = (above[1] ^ below[1]) ^ (beside[1] ^ carry)
    below_three = (above[1] | below[1]) ^ (beside[1] | carry)  # wherever `odd` is set
    lives: Plane = odd & below_three & (ones | alive)
    return lives


@dataclass(frozen=True)
class Shaped(Counting):
    """Some of the block: von Neumann's in any dimension, hexagonal, and the 3-D shapes."""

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
