"""Reads the square that a visit steps, and writes its middle back. `layout` describes the memory.

A square is 32 rows for each bit of the state, dealt into registers, one plane after another.
"""

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Any

from ..._compiler.language import traced
from ..._compiler.vectors import Bits, Pointer
from ..._stencils.squares import collect, deal
from ..._stencils.stencil import Stencil
from .layout import BESIDE, DIAGONAL, HALF, OVER, SIDE, STRIDE, TILE

RIM = 2 * STRIDE  # how much of a neighbour a visit reads
ROW_BITS = (1 << SIDE) - 1


def _reader(phase: int) -> Callable[..., Any]:
    def read(stencil: Stencil, tiles: Pointer, tile: Bits) -> tuple[Bits, ...]:
        """The 32x32 cells around the square that a visit writes."""
        own = tile * TILE + phase * HALF
        beside, over, diagonal = (
            tiles.load(own + link).resize(64) * TILE + phase * HALF
            for link in (BESIDE, OVER, DIAGONAL)
        )

        def column(main: Bits, rim: Bits) -> Bits:
            if phase == 0:
                lower = tiles.load(main + 16, RIM).join(tiles.load(rim, RIM))
                return tiles.load(main, 16).join(lower)
            upper = tiles.load(rim + 16, RIM).join(tiles.load(main, RIM))
            return upper.join(tiles.load(main + RIM, 16))

        hands = []
        for plane in range(0, stencil.planes * TILE, TILE):
            near, far = column(own + plane, over + plane), column(beside + plane, diagonal + plane)
            hands += deal(near | far << SIDE if phase == 0 else near << RIM | far >> 16)
        return tuple(hands)

    return traced(read)


def _writer(phase: int) -> Callable[..., Any]:
    def write(
        stencil: Stencil, tiles: Pointer, tile: Bits, square: tuple[Bits, ...]
    ) -> tuple[Bits, ...]:
        """Store the middle of the square, and say who reads a part that changed."""
        hands = len(square) // stencil.planes

        def replace(plane: int, span: range) -> Bits:
            at = (tile + plane) * TILE + (1 - phase) * HALF + span.start
            dealt = list(square[plane * hands : (plane + 1) * hands])
            rows = collect(dealt, range(span.start + STRIDE, span.stop + STRIDE))
            rows = rows >> STRIDE & ROW_BITS
            changes = rows ^ tiles.load(at, len(span))
            tiles.store(at, rows)
            return changes

        # Sixteen rows that no neighbour above or below reads, and the eight that one does.
        spans = (range(16), range(16, SIDE)) if phase == 0 else (range(RIM, SIDE), range(RIM))
        inner, rim = (
            reduce(or_, [replace(plane, span) for plane in range(stencil.planes)]) for span in spans
        )
        anywhere = inner | rim.join(rim)
        edge = 0xFF << 16 if phase == 0 else 0xFF
        parts = (anywhere, anywhere & edge, rim, rim & edge)
        return tuple(part.nonzero_lanes().compare("!=", 0) for part in parts)

    return traced(write)


@traced
def expect(stencil: Stencil, tiles: Pointer, tile: Bits) -> None:
    """Start fetching a tile."""
    for line in range(0, stencil.planes * TILE, 16):
        tiles.prefetch(tile * TILE + line)


read_forward, read_back = _reader(0), _reader(1)
write_forward, write_back = _writer(0), _writer(1)
