"""Steps a small square that is held in registers."""

from .._compiler.language import U64, Array, Bits, register_bits
from .circuits import Masks
from .stencil import Stencil

_MOST_HELD = 40  # masks that are worth keeping in registers or on the stack

# For each plane of the state, the rows dealt out: row `len(plane) * lane + k` is that lane of its
# vector k. So nearly every row's neighbours are in the same lane of another vector.
Square = list[list[Bits]]


def masks_at(stencil: Stencil, words: Array[U64], phase: int, like: Bits) -> Masks:
    """The masks in `choice.mask_words`, shaped like a plane. A few are loaded here and now."""
    count, first = stencil.mask_count, phase * stencil.mask_count
    if count > _MOST_HELD:
        return lambda index: like.like(words[first + index])
    return [like.like(words.constant(first + index)) for index in range(count)].__getitem__


def step_square(stencil: Stencil, words: Array[U64], phase: int, square: Square) -> Square:
    """One generation. The outermost cells come out wrong."""
    rows = [list(state) for state in zip(*square, strict=True)]
    lanes, masks = rows[0][0].lanes, masks_at(stencil, words, phase, rows[0][0])
    sums = [
        stencil.across([plane << 1 for plane in shown], shown, [plane >> 1 for plane in shown])
        for shown in map(stencil.shown, rows)
    ]
    above = [plane.shuffle([lanes - 1, *range(lanes - 1)]) for plane in sums[-1]]
    below = [plane.shuffle([*range(1, lanes), 0]) for plane in sums[0]]
    padded = [above, *sums, below]
    after = [stencil.down(row, padded[k : k + 3], masks) for k, row in enumerate(rows)]
    return [list(plane) for plane in zip(*after, strict=True)]


def deal(rows: Bits) -> list[Bits]:
    """A long vector of rows, as one plane of a `Square`."""
    count = max(1, rows.lanes * rows.width // register_bits())
    return [rows.shuffle(range(k, rows.lanes, count)) for k in range(count)]


def collect(plane: list[Bits], wanted: range) -> Bits:
    """The wanted rows of one plane of a `Square`, in order."""
    count, lanes = len(plane), plane[0].lanes
    return joined(plane).shuffle(row % count * lanes + row // count for row in wanted)


def joined(vectors: list[Bits]) -> Bits:
    """One, two, four or more equal vectors as one."""
    while len(vectors) > 1:
        vectors = [low.join(high) for low, high in zip(vectors[::2], vectors[1::2], strict=True)]
    return vectors[0]
