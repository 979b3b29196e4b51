"""Steps a small square that is held in registers."""

from .._jit.language import traced
from .._jit.vectors import Bits, register_bits
from .._rules import Rule
from .circuits import add3, next_from_rows


def step_square(rule: Rule, rows: list[Bits]) -> list[Bits]:
    """One generation of a square whose row `len(rows) * lane + k` is that lane of `rows[k]`.

    Dealt out like this, nearly every row's neighbours are in the same lane of another vector.
    The outermost cells come out wrong.
    """
    lanes = rows[0].lanes
    sums = [add3(row << 1, row >> 1, row) for row in rows]
    above = [plane.shuffle([lanes - 1, *range(lanes - 1)]) for plane in sums[-1]]
    below = [plane.shuffle([*range(1, lanes), 0]) for plane in sums[0]]
    padded = [above, *sums, below]
    return [next_from_rows(rule, row, *padded[k : k + 3]) for k, row in enumerate(rows)]


def deal(rows: Bits) -> list[Bits]:
    """A long vector of rows, as the registers that `step_square` takes."""
    hands = rows.lanes * rows.width // register_bits()
    return [rows.shuffle(range(k, rows.lanes, hands)) for k in range(hands)]


def collect(hands: list[Bits], wanted: range) -> Bits:
    """The wanted rows of a dealt square, in order."""
    count, lanes = len(hands), hands[0].lanes
    while len(hands) > 1:
        hands = [first.join(second) for first, second in zip(hands[::2], hands[1::2], strict=True)]
    return hands[0].shuffle(row % count * lanes + row // count for row in wanted)


@traced
def step_dealt(rule: Rule, rows: tuple[Bits, ...]) -> tuple[Bits, ...]:
    return tuple(step_square(rule, list(rows)))
