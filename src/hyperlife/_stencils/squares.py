"""Steps a small square that is held in registers."""

from .._compiler.language import traced
from .._compiler.vectors import Bits, Pointer, register_bits
from .circuits import Masks
from .stencil import Stencil


def step_planes(stencil: Stencil, masks: Masks, rows: list[list[Bits]]) -> list[list[Bits]]:
    """One generation of a square whose row `len(rows) * lane + k` is that lane of `rows[k]`.

    Each of `rows` is a state. Dealt out like this, nearly every row's neighbours are in the same
    lane of another vector. The outermost cells come out wrong.
    """
    lanes = rows[0][0].lanes
    sums = [
        stencil.across([plane << 1 for plane in shown], shown, [plane >> 1 for plane in shown])
        for shown in map(stencil.shown, rows)
    ]
    above = [plane.shuffle([lanes - 1, *range(lanes - 1)]) for plane in sums[-1]]
    below = [plane.shuffle([*range(1, lanes), 0]) for plane in sums[0]]
    padded = [above, *sums, below]
    return [
        stencil.down(row, padded[k], sums[k], padded[k + 2], masks) for k, row in enumerate(rows)
    ]


@traced
def step_dealt_planes(
    stencil: Stencil, masks: Pointer, phase: Bits, square: tuple[Bits, ...]
) -> tuple[Bits, ...]:
    """`square` is the dealt rows of the lowest plane, then those of the next."""
    hands = len(square) // stencil.planes
    rows = [list(square[k::hands]) for k in range(hands)]
    after = step_planes(stencil, stencil.masks_at(masks, phase, square[0]), rows)
    return tuple(row[plane] for plane in range(stencil.planes) for row in after)


def deal(rows: Bits) -> list[Bits]:
    """A long vector of rows, as the registers that `step_planes` takes."""
    hands = rows.lanes * rows.width // register_bits()
    return [rows.shuffle(range(k, rows.lanes, hands)) for k in range(hands)]


def collect(hands: list[Bits], wanted: range) -> Bits:
    """The wanted rows of a dealt square, in order."""
    count, lanes = len(hands), hands[0].lanes
    while len(hands) > 1:
        hands = [first.join(second) for first, second in zip(hands[::2], hands[1::2], strict=True)]
    return hands[0].shuffle(row % count * lanes + row // count for row in wanted)
