"""From one byte a cell to one board a bit, and back.

The boards of a group are cut into eight slabs of `rows` boards each, and slab b becomes bit b. That
leaves a matrix of bytes [row, cell] in `spare`, whose transpose is a vector for each cell.
"""

from ..._compiler.language import U8, Array, Bits, inline, kernel, register_bits, runtime, select
from ..._stencils.circuits import any_of
from .records import TILE, RowMap

WIDTH = register_bits() // 8
_LOWEST_BITS = 0x0101010101010101


def words_at(items: Array[U8], at: int) -> Bits:
    return items.load(at, WIDTH).view(64)


@kernel
def _move_bits(source: Array[U8], bit: int, target: Array[U8], place: int, count: int) -> None:
    """One bit of each byte. Place 0 comes first, and clears the others."""
    whole, kept = count - count % WIDTH, select(place != 0, -1, 0)
    for at in range(0, whole, WIDTH):
        moved = (words_at(source, at) >> bit & _LOWEST_BITS) << place
        target.store(at, moved | words_at(target, at) & kept)
    for at in range(whole, count):
        target[at] = (source[at] >> bit & 1) << place | target[at] & kept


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


@kernel
def pack(
    packing: RowMap, boards: Array[U8], count: int, vectors: Array[U8], spare: Array[U8]
) -> int:
    rows, cells = (count + 7) // 8, packing.cells
    slab, size = rows * cells, count * cells
    together = _in_all_slabs(size, slab, packing.planes)
    for plane in range(packing.planes):
        for at in range(0, together, WIDTH):
            spare.store(at, any_of([words_at(boards, at + slab * b) << b for b in range(8)]))
        for bit in range(runtime(8)):
            at = bit * slab + together
            if (left := min(slab - together, size - at)) > 0:
                _move_bits(boards[at:], plane, spare[together:], bit, left)
        for cell in range(0, cells, TILE):
            for row in range(0, rows, TILE):
                tile = [spare.load((row + down) * cells + cell, TILE) for down in range(TILE)]
                for across, column in enumerate(_transposed(tile)):
                    vectors.store(plane * WIDTH + row + packing.places[cell + across], column)
    return 0


@kernel
def unpack(
    packing: RowMap, boards: Array[U8], count: int, vectors: Array[U8], spare: Array[U8]
) -> int:
    rows, cells = (count + 7) // 8, packing.cells
    slab, size = rows * cells, count * cells
    together = _in_all_slabs(size, slab, packing.planes)
    for plane in range(packing.planes):
        # The last tile of a row spills into the next row, so it is written first.
        for cell in range((cells - 1) // TILE * TILE, -1, -TILE):
            for row in range(0, rows, TILE):
                at = plane * WIDTH + row
                tile = [vectors.load(at + packing.places[cell + n], TILE) for n in range(TILE)]
                for down, bits in enumerate(_transposed(tile)):
                    spare.store((row + down) * cells + cell, bits)
        for at in range(0, together, WIDTH):
            merged = words_at(spare, at)
            for bit in range(8):
                boards.store(at + slab * bit, merged >> bit & _LOWEST_BITS)
        for bit in range(runtime(8)):
            at = bit * slab + together
            if (left := min(slab - together, size - at)) > 0:
                _move_bits(spare[together:], bit, boards[at:], plane, left)
    return 0
