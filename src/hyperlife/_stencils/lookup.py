"""Any function of the 3x3 block: non-totalistic, MAP and Wolfram's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._compiler.gates import XOR_AND, Plane, gate
from .._compiler.language import Bits, inline, runtime
from .circuits import Masks, evaluate, polynomial
from .diagrams import diagram_circuit

_BLOCKS = 512
_UNROLLED = 6  # of the nine cells; the others are looped over, to keep the code short


@dataclass(frozen=True)
class BlockTable:
    """A block's number has the bits NW N NE W centre E SW S SE, from the top one down.

    Bit n of `rule` is the fate of block n. Without it, mask n is a coefficient of the polynomial.
    """

    rule: int | None

    @property
    def mask_count(self) -> int:
        return _BLOCKS if self.rule is None else 0

    def across(self, west: Plane, here: Plane, east: Plane) -> tuple[Plane, ...]:
        return east, here, west

    def down(
        self,
        alive: Plane,
        above: Sequence[Plane],
        level: Sequence[Plane],
        below: Sequence[Plane],
        masks: Masks,
    ) -> Plane:
        cells = [*below, *level, *above]
        if self.rule is not None:
            return evaluate(diagram_circuit(self.rule, len(cells)), cells)
        if isinstance(alive, Bits):
            return _polynomial_in_a_loop(cells, masks)
        return polynomial(cells, masks, _BLOCKS)


@dataclass(frozen=True)
class MiddleRow(BlockTable):
    """An elementary rule as data: the polynomial of the block's middle row alone."""

    @property
    def mask_count(self) -> int:
        return 8

    def down(
        self,
        alive: Plane,
        above: Sequence[Plane],
        level: Sequence[Plane],
        below: Sequence[Plane],
        masks: Masks,
    ) -> Plane:
        return polynomial(level, masks, self.mask_count)


@inline
def _polynomial_in_a_loop(cells: list[Plane], masks: Masks) -> Plane:
    total: Plane = cells[0] ^ cells[0]
    for number in range(runtime(_BLOCKS >> _UNROLLED)):
        a, b, c = (cell | (number >> k & 1) - 1 for k, cell in enumerate(cells[_UNROLLED:]))
        rest = polynomial(cells, masks, 1 << _UNROLLED, number << _UNROLLED)
        total = gate(XOR_AND, total, a & b & c, rest)
    return total
