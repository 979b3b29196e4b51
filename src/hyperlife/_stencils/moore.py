"""Counts of all 3^d - 1 neighbours. The sum is of the whole block, which is separable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .._compiler.gates import Plane
from .circuits import Masks, Offset, add3, add_numbers, evaluate
from .counts import Counting

_LIFE = ((3,), (3, 4))
# What `synthesise` finds for it, which would take half as long as the rest of a first compile.
_LIFE_CIRCUIT = ((0x74, 0, 1, 4), (0xBC, 2, 3, 4), (0x84, 1, 5, 6))


@dataclass(frozen=True)
class Moore(Counting):
    """If a block can hold more than `sums - 1`, that is all ones and stands for any larger sum."""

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
