"""Counts the pieces of proven ash by shape, so that each shape is named only once."""

from typing import NamedTuple

from ..._compiler.language import Int64s, Uint32s, inline, kernel
from .ash import CLUSTER, CLUSTER_PERIOD, FIRST_CELL, ISLAND, Ash, gather, moves, next_alive
from .layout import (
    AGE,
    BORN,
    COUNTED,
    INDEX_MASK,
    LINKS,
    LIVES_ALONE,
    MET,
    MOVE,
    ORIGIN,
    PAIRS,
    PERIOD,
    PIECE,
    PIECES,
    PLACE,
    POOL_USED,
    SAMPLE,
    SIZE,
    SOUP,
)
from .lists import Lists, first_generation, state_mask, step_list


class Shapes(NamedTuple):
    pool: Int64s
    slots: Uint32s  # a hash table of places in the pool; 0 is no place
    counted: Int64s  # the places whose MET is not 0
    pieces: Int64s  # those of the last settled soup
    cells: Int64s  # scratch


@kernel
def _lives_alone(lists: Lists, piece: Int64s, size: int, period: int, cells: Int64s) -> bool:
    count = first_generation(piece, size, cells)
    for time in range(1, period + 1):
        count = step_list(lists, cells, count)
        matched = 0
        for at in range(size):
            if piece[2 * at + 1] >> time & 1:
                if matched >= count or cells[matched] != piece[2 * at]:
                    return False
                matched += 1
        if matched != count:
            return False
    return True


@kernel
def _place_of(lists: Lists, shapes: Shapes, piece: Int64s, size: int, period: int) -> int:
    """Where the pool has this shape. It is added if it is new."""
    pool, mask = shapes.pool, lists.settings[INDEX_MASK]
    digest, origin = period, piece[0] & ~state_mask(lists.settings)
    for at in range(size):
        digest = (digest + piece[2 * at] - origin) * 0x2545F4914F6CDD1D + piece[2 * at + 1]
        digest ^= digest >> 29
    slot = digest * 0x5851F42D4C957F2D >> 24 & mask
    while shapes.slots[slot]:
        place = int(shapes.slots[slot])
        if pool[place + SIZE] == size and pool[place + PERIOD] == period:
            difference = 0
            for at in range(0, 2 * size, 2):
                difference |= pool[place + PAIRS + at] ^ (piece[at] - origin)
                difference |= pool[place + PAIRS + at + 1] ^ piece[at + 1]
            if not difference:
                return place
        slot = (slot + 1) & mask

    place = shapes.slots[slot] = lists.state[POOL_USED]
    lists.state[POOL_USED] += PAIRS + 2 * size
    pool[place + MET], pool[place + PERIOD], pool[place + SIZE] = 0, period, size
    pool[place + LIVES_ALONE] = _lives_alone(lists, piece, size, period, shapes.cells)
    for at in range(0, 2 * size, 2):
        pool[place + PAIRS + at], pool[place + PAIRS + at + 1] = piece[at] - origin, piece[at + 1]
    return place  # type: ignore[no-any-return]


@inline
def _count(state: Int64s, shapes: Shapes, place: int) -> None:
    if not shapes.pool[place + MET]:
        shapes.pool[place + SAMPLE] = state[SOUP]
        shapes.counted[state[COUNTED]] = place
        state[COUNTED] += 1
    shapes.pool[place + MET] += 1


@kernel
def _note(lists: Lists, shapes: Shapes, piece: Int64s, size: int, period: int, watched: int) -> int:
    """Add a piece to the soup's, and give its place in the pool."""
    state, pieces = lists.state, shapes.pieces
    at = PIECE * state[PIECES]
    state[PIECES] += 1
    place = pieces[at + PLACE] = _place_of(lists, shapes, piece, size, period)
    pieces[at + ORIGIN] = piece[0] & ~state_mask(lists.settings)
    pieces[at + BORN] = state[AGE] + watched - period
    first, again = next_alive(piece, size, 0, 0), next_alive(piece, size, 0, period)
    pieces[at + MOVE] = piece[2 * again] - piece[2 * first]
    return place


@kernel
def count_shapes(
    lists: Lists, ash: Ash, shapes: Shapes, clusters: int, words: int, watched: int
) -> None:
    """Count each cluster's islands if all can live alone, else the cluster.

    Either way the caller finds the same objects, but islands come in far fewer shapes.
    """
    state = lists.state
    for box in range(0, clusters * words, words):
        first, period = ash.boxes[box + FIRST_CELL], ash.boxes[box + CLUSTER_PERIOD]
        splits = not moves(ash.boxes, box, words)
        cell, before = first, state[PIECES]
        while splits:
            starts_island = ash.links[LINKS * cell + ISLAND] == cell
            size = gather(ash, cell, ISLAND, watched - period) if starts_island else 0
            if size:
                place = _note(lists, shapes, ash.piece, size, period, watched)
                splits = shapes.pool[place + LIVES_ALONE] != 0
            cell = ash.links[LINKS * cell + CLUSTER + 1]
            if not cell:
                break
        if not splits:
            state[PIECES] = before
            size = gather(ash, first, CLUSTER, watched - period)
            _note(lists, shapes, ash.piece, size, period, watched)
    for piece in range(state[PIECES]):
        _count(state, shapes, shapes.pieces[PIECE * piece + PLACE])
