"""Whether a cell lives: from a count of its neighbours, or from a table of the 3x3 block."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from .._compiler.gates import SELECT, XOR_AND, Plane, gate
from .._compiler.language import Bits, inline, runtime
from .circuits import (
    Circuit,
    Masks,
    Offset,
    add3,
    add_columns,
    compress,
    evaluate,
    polynomial,
)
from .synthesis import MOST_SEARCHED_INPUTS, diagram_circuit, synthesise

# What `across` gave for the row above a cell, for its own, and for the one below.
ThreeRows = Sequence[Sequence[Plane]]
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

    def down(self, alive: Plane, rows: ThreeRows[Plane], masks: Masks) -> Plane:
        above, level, below = rows
        if len(level) == 4:
            return _life(alive, above, level[2:], below)
        ones, carry = add3(above[0], level[0], below[0])
        twos, fours = add3(above[1], level[1], below[1])
        if self.rule == _LIFE:
            return evaluate(_LIFE_CIRCUIT, [alive, ones, carry, twos, fours])
        return self.from_columns(alive, [[ones], [carry, twos], [fours]], masks, block=9)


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

    def down(self, alive: Plane, rows: ThreeRows[Plane], masks: Masks) -> Plane:
        return self.from_cells(alive, lambda at: rows[at[1] + 1][at[0] + 1], masks)

    def from_cells(self, alive: Plane, alive_at: Callable[[Offset], Plane], masks: Masks) -> Plane:
        return self.from_columns(alive, compress([*map(alive_at, self.offsets)]), masks)


_BLOCKS = 512
_UNROLLED = 6  # of the nine cells; the others are looped over, to keep the code short


@dataclass(frozen=True)
class BlockTable:
    """Any function of the 3x3 block: non-totalistic, MAP and Wolfram's rules.

    A block's number has the bits NW N NE W centre E SW S SE, from the top one down. Bit n of `rule`
    is the fate of block n. Without it, mask n is a coefficient of the polynomial.
    """

    rule: int | None

    @property
    def mask_count(self) -> int:
        return _BLOCKS if self.rule is None else 0

    def across(self, west: Plane, here: Plane, east: Plane) -> tuple[Plane, ...]:
        return east, here, west

    def down(self, alive: Plane, rows: ThreeRows[Plane], masks: Masks) -> Plane:
        cells = _block(rows)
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

    def down(self, alive: Plane, rows: ThreeRows[Plane], masks: Masks) -> Plane:
        return polynomial(rows[1], masks, self.mask_count)


def _block(rows: ThreeRows[Plane]) -> list[Plane]:
    above, level, below = rows
    return [*below, *level, *above]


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

    def down(self, alive: Plane, rows: ThreeRows[Plane], masks: Masks) -> Plane:
        cells, blocks = _reflected(_block(rows)), standard_blocks()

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
