"""From one byte a cell to one board a bit, and back.

The boards of a group are cut into eight slabs of `rows` boards each, and slab b becomes bit b. That
leaves a matrix of bytes [row, cell] in `spare`, whose transpose is a vector for each cell.
"""

from typing import Any

from ..._compiler.language import Int64s, Uint8s, inline, kernel, traced
from ..._compiler.vectors import Bits, Pointer, register_bits
from ..._stencils.circuits import any_of
from .layout import TILE

WIDTH = register_bits() // 8
_LOWEST_BITS = 0x0101010101010101


def _words(array: Pointer, at: Bits) -> Bits:
    return array.load(at, WIDTH).view(64)


@traced
def _merge(boards: Pointer, at: Bits, slab: Bits, spare: Pointer) -> None:
    """Bytes that are all 0 or 1."""
    spare.store(at, any_of([_words(boards, at + slab * b) << b for b in range(8)]))


@traced
def _split(spare: Pointer, at: Bits, boards: Pointer, to: Bits, slab: Bits) -> None:
    merged = _words(spare, at)
    for b in range(8):
        boards.store(to + slab * b, merged >> b & _LOWEST_BITS)


@traced
def _move_bit(source: Pointer, at: Bits, bit: Bits, target: Pointer, to: Bits, place: Bits) -> None:
    """In each byte of a vector. Place 0 comes first, and clears the others."""
    moved = (_words(source, at) >> bit & _LOWEST_BITS) << place
    target.store(to, moved | _words(target, to) & place.compare("!=", 0).resize(64) * -1)


@inline
def _move_bits(
    source: Uint8s, at: int, bit: int, target: Uint8s, to: int, place: int, count: int
) -> None:
    whole = count - count % WIDTH
    for i in range(0, whole, WIDTH):
        _move_bit(source, at + i, bit, target, to + i, place)
    for i in range(whole, count):
        target[to + i] = (source[at + i] >> bit & 1) << place | (target[to + i] if place else 0)


@inline
def _in_all_slabs(size: int, slab: int, planes: int) -> int:
    """How many bytes of each slab go the quick way, which is eight slabs at once."""
    return max(0, size - 7 * slab) // WIDTH * WIDTH if planes == 1 else 0


def _transposed(rows: list[Bits]) -> list[Bits]:
    half = TILE // 2
    low = [lane + other for lane in range(half) for other in (0, TILE)]
    high = [lane + half for lane in low]
    for _ in range(TILE.bit_length() - 1):
        pairs = zip(rows[:half], rows[half:], strict=True)
        rows = [upper.shuffle(lanes, lower) for upper, lower in pairs for lanes in (low, high)]
    return rows


@traced
def _scatter(
    spare: Pointer, at: Bits, cells: Bits, vectors: Pointer, to: Bits, places: Pointer, cell: Bits
) -> None:
    rows = [spare.load(at + cells * row, TILE) for row in range(TILE)]
    for index, column in enumerate(_transposed(rows)):
        vectors.store(to + places.load(cell + index), column)


@traced
def _gather(
    vectors: Pointer, at: Bits, places: Pointer, cell: Bits, spare: Pointer, to: Bits, cells: Bits
) -> None:
    columns = [vectors.load(at + places.load(cell + index), TILE) for index in range(TILE)]
    for index, row in enumerate(_transposed(columns)):
        spare.store(to + cells * index, row)


@kernel
def pack(
    constant: Any,
    boards: Uint8s,
    count: int,
    cells: int,
    planes: int,
    places: Int64s,
    vectors: Uint8s,
    spare: Uint8s,
) -> int:
    """`places` has each cell's offset in `vectors`, then a place to waste up to a whole tile."""
    rows = (count + 7) // 8
    slab, size = rows * cells, count * cells
    together = _in_all_slabs(size, slab, planes)
    for plane in range(planes):
        for at in range(0, together, WIDTH):
            _merge(boards, at, slab, spare)
        for bit in range(8):
            at = bit * slab + together
            left = min(slab - together, size - at)
            _move_bits(boards, at, plane, spare, together, bit, max(0, left))
        for cell in range(0, cells, TILE):
            for row in range(0, rows, TILE):
                to = plane * WIDTH + row
                _scatter(spare, row * cells + cell, cells, vectors, to, places, cell)
    return 0


@kernel
def unpack(
    constant: Any,
    boards: Uint8s,
    count: int,
    cells: int,
    planes: int,
    places: Int64s,
    vectors: Uint8s,
    spare: Uint8s,
) -> int:
    rows = (count + 7) // 8
    slab, size = rows * cells, count * cells
    together = _in_all_slabs(size, slab, planes)
    for plane in range(planes):
        # The last tile of a row spills into the next row, so it is written first.
        for cell in range((cells - 1) // TILE * TILE, -1, -TILE):
            for row in range(0, rows, TILE):
                at = plane * WIDTH + row
                _gather(vectors, at, places, cell, spare, row * cells + cell, cells)
        for at in range(0, together, WIDTH):
            _split(spare, at, boards, at, slab)
        for bit in range(8):
            to = bit * slab + together
            left = min(slab - together, size - to)
            _move_bits(spare, together, bit, boards, to, plane, max(0, left))
    return 0
