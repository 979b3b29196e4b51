"""Any function of the 3x3 block: non-totalistic, MAP and Wolfram's rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from .._compiler.gates import SELECT, XOR_AND, Plane, gate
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


# The cells' bits in a block's number.
SE, S, SW, E, CENTRE, W, NE, N, NW = range(9)
# The pairs of cells that each reflection swaps, the most significant last.
_REFLECTIONS = (
    ((SW, SE), (NW, NE), (W, E)),
    ((NE, SE), (NW, SW), (N, S)),
    ((E, S), (NE, SW), (N, W)),
)
_GREATER = 0xB2  # a if a and b differ, else c


@dataclass(frozen=True)
class Isotropic(BlockTable):
    """A rule as data, where turning and mirroring a block leave its fate as it is.

    Three reflections, each made only if it puts its cells in order, leave just 53 of the 256
    arrangements of neighbours, and so a fifth as many masks. Mask 2n is birth in block n of
    `standard_blocks`, and 2n + 1 says that survival differs.
    """

    @property
    def mask_count(self) -> int:
        return 2 * len(standard_blocks())

    def down(
        self,
        alive: Plane,
        above: Sequence[Plane],
        level: Sequence[Plane],
        below: Sequence[Plane],
        masks: Masks,
    ) -> Plane:
        cells, blocks = _reflected([*below, *level, *above]), standard_blocks()

        def fate(first: int, stop: int) -> Plane:
            if stop - first == 1:
                lives: Plane = gate(XOR_AND, masks(2 * first), alive, masks(2 * first + 1))
                return lives
            bit = (blocks[first] ^ blocks[stop - 1]).bit_length() - 1
            middle = next(n for n in range(first, stop) if blocks[n] >> bit & 1)
            return gate(SELECT, cells[bit], fate(middle, stop), fate(first, middle))

        return fate(0, len(blocks))


@cache
def standard_blocks() -> tuple[int, ...]:
    """The blocks with a dead centre that the reflections can give, in rising order."""
    blocks = range(512)
    cells = _reflected([sum((block >> bit & 1) << block for block in blocks) for bit in range(9)])
    found = {sum((cell >> block & 1) << bit for bit, cell in enumerate(cells)) for block in blocks}
    return tuple(sorted(block for block in found if not block >> CENTRE & 1))


def _reflected(cells: list[Plane]) -> list[Plane]:
    for (a, b), *others in _REFLECTIONS:
        swap = cells[a] & ~cells[b]
        for c, d in others:
            swap = gate(_GREATER, cells[c], cells[d], swap)
        for c, d in ((a, b), others[0]):
            cells[c], cells[d] = _swapped(swap, cells[c], cells[d])
        c, d = others[1]
        cells[c], cells[d] = cells[c] & cells[d], cells[c] | cells[d]
    return cells


def _swapped(where: Plane, a: Plane, b: Plane) -> tuple[Plane, Plane]:
    if getattr(a, "has_gates", False):
        return gate(SELECT, where, b, a), gate(SELECT, where, a, b)
    change = (a ^ b) & where
    return a ^ change, b ^ change
