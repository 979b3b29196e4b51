"""Cuts a small pattern into tiles, steps them, and joins them again, all in one call."""

from ..._cells.bitmap import SIDE as WIDEST
from ..._compiler.language import count_ones, inline, kernel, leading_zeros, runtime, trailing_zeros
from ..tiles.kernel import add_tile, advance, restart
from ..tiles.records import MIDDLE, SIDE, STRIDE, Tiling
from .records import FIELDS_A_ROW, Exchange

_MOST_VISITS = 2**17
_FAR = 2**40


@inline
def _cut(tiling: Tiling, cells: Exchange) -> None:
    restart(tiling)
    for top in range(0, cells.height, SIDE):
        for left in range(0, cells.width, SIDE):
            tile = add_tile(tiling, MIDDLE + left // SIDE, MIDDLE + top // SIDE)
            mask = (1 << min(SIDE, cells.width - left)) - 1
            for y in range(min(SIDE, cells.height - top)):
                at = (top + y) * FIELDS_A_ROW + left // 32
                pair = cells.rows[at] | cells.rows[at + 1] << 32
                tiling.tiles[tile].halves[0].rows[y] = pair >> left % 32 & mask


def _corner(tiling: Tiling, tile: int) -> tuple[int, int]:
    half, shift = tiling.tiles[tile].halves[0], tiling.now.phase * STRIDE
    return (half.x - MIDDLE) * SIDE + shift, (half.y - MIDDLE) * SIDE + shift


@inline
def _measure(tiling: Tiling, cells: Exchange) -> None:
    left, top, right, bottom, population = _FAR, _FAR, -_FAR, -_FAR, 0
    for tile in range(1, tiling.now.count):
        rows = tiling.tiles[tile].halves[tiling.now.phase].rows
        used_columns, used_rows = 0, 0
        for y in range(runtime(SIDE)):
            used_columns |= rows[y]
            used_rows |= (rows[y] != 0) << y
            population += count_ones(rows[y])
        if used_rows:
            x, y = _corner(tiling, tile)
            left = min(left, x + trailing_zeros(used_columns))
            right = max(right, x + 64 - leading_zeros(used_columns))
            top = min(top, y + trailing_zeros(used_rows))
            bottom = max(bottom, y + 64 - leading_zeros(used_rows))
    if not population:
        left, top, right, bottom = 0, 0, 0, 0
    cells.left, cells.top, cells.width, cells.height = left, top, right - left, bottom - top
    cells.population = population


@inline
def _join(tiling: Tiling, cells: Exchange) -> None:
    for at in range(cells.height * FIELDS_A_ROW):
        cells.rows[at] = 0
    for tile in range(1, tiling.now.count):
        left, top = _corner(tiling, tile)
        x = max(0, left - cells.left)
        for y in range(runtime(SIDE)):
            if row := tiling.tiles[tile].halves[tiling.now.phase].rows[y]:
                at = (top + y - cells.top) * FIELDS_A_ROW + x // 32
                pair = row >> max(0, cells.left - left) << x % 32
                cells.rows[at] |= pair
                cells.rows[at + 1] |= pair >> 32


@kernel
def step(tiling: Tiling, cells: Exchange) -> bool:
    """Go as far as there is room and patience for. Gives whether the result is in `rows`."""
    _cut(tiling, cells)
    advance(tiling, cells.generations, _MOST_VISITS)
    cells.generations = tiling.now.elapsed
    _measure(tiling, cells)
    if max(cells.width, cells.height) > WIDEST:
        return False
    _join(tiling, cells)
    return True


ENTRIES = (step,)
