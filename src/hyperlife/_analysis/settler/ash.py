"""Proves that a soup has settled, as `ash.clusters` does for any pattern and without a compiler.

A *trail* is pairs: every cell that lived while the soup was watched, and a bit for each generation
in which it did. Its *islands* are joined by steps of one cell, and its *clusters* by steps of two.
"""

from typing import NamedTuple

from ..._compiler.language import Int64s, inline, kernel
from .layout import DIMENSIONS, LINKS, ONES, TRAIL_ROOM, WORK
from .lists import OVERFLOW, PAST_ALL, Lists, coordinate, copy, state_mask, step_list

# For each cell of the trail: the first cell of its island, the next one (or 0), and the same for
# its cluster.
ISLAND, CLUSTER = 0, 2
FIRST_CELL, CLUSTER_PERIOD, AXES = range(3)  # see `box_words`
NO_REPEAT = -1


class Ash(NamedTuple):
    trail: Int64s
    links: Int64s
    piece: Int64s  # the pairs of one island or cluster
    boxes: Int64s


@kernel
def watch(lists: Lists, ash: Ash, cells: Int64s, count: int, generations: int) -> int:
    """Advance the cells and record their trail. Give its size, or OVERFLOW."""
    trail, merged = ash.trail, lists.sums
    size = 0
    for time in range(generations + 1):
        if time:
            count = step_list(lists, cells, count)
        if count == OVERFLOW or size + count > lists.settings[TRAIL_ROOM]:
            return OVERFLOW
        cells[count] = trail[2 * size] = PAST_ALL
        old = new = end = 0
        while old < 2 * size or new < count:
            key = min(trail[old], cells[new])
            was, now = trail[old] == key, cells[new] == key
            merged[end], merged[end + 1] = key, trail[old + 1] & -1 * was | now << time
            old += 2 * was
            new += now
            end += 2
        copy(merged, trail, end)
        size = end >> 1
    return size


@inline
def _root(links: Int64s, cell: int, kind: int) -> int:
    while links[LINKS * cell + kind] != cell:
        links[LINKS * cell + kind] = links[LINKS * links[LINKS * cell + kind] + kind]
        cell = links[LINKS * cell + kind]
    return cell


@inline
def _join(links: Int64s, first: int, second: int, kind: int) -> None:
    first, second = _root(links, first, kind), _root(links, second, kind)
    links[LINKS * max(first, second) + kind] = min(first, second)


@inline
def _within(difference: int, reach: int, ones: int) -> bool:
    """Whether two keys that differ by so much are within reach on every axis."""
    fields = difference + reach * ones  # each must be from 0 to twice the reach
    return (fields | fields + (7 - 2 * reach) * ones) & ~(7 * ones) == 0


@kernel
def _link(lists: Lists, ash: Ash, size: int) -> None:
    trail, links, ones = ash.trail, ash.links, lists.settings[ONES]
    first, places = 0, ~state_mask(lists.settings)
    for cell in range(size):
        here = trail[2 * cell] & places
        for kind in (ISLAND, CLUSTER):
            links[LINKS * cell + kind], links[LINKS * cell + kind + 1] = cell, 0
        while trail[2 * first] < here - 2 * ones:
            first += 1
        lists.state[WORK] += (cell - first) >> 3
        for other in range(first, cell):
            difference = here - (trail[2 * other] & places)
            if _within(difference, 2, ones):
                _join(links, cell, other, CLUSTER)
                if _within(difference, 1, ones):
                    _join(links, cell, other, ISLAND)
    for cell in range(size - 1, 0, -1):
        for kind in (ISLAND, CLUSTER):
            root = links[LINKS * cell + kind] = _root(links, cell, kind)
            if root != cell:
                links[LINKS * cell + kind + 1] = links[LINKS * root + kind + 1]
                links[LINKS * root + kind + 1] = cell


@kernel
def gather(ash: Ash, cell: int, kind: int, since: int) -> int:
    """Make the piece from the island or cluster that starts at a cell, from a generation on."""
    size = 0
    while True:
        times = ash.trail[2 * cell + 1] >> since
        ash.piece[2 * size], ash.piece[2 * size + 1] = ash.trail[2 * cell], times
        size += times != 0
        cell = ash.links[LINKS * cell + kind + 1]
        if not cell:
            return size  # type: ignore[no-any-return]


@inline
def next_alive(piece: Int64s, size: int, at: int, time: int) -> int:
    while at < size and not piece[2 * at + 1] >> time & 1:
        at += 1
    return at


@kernel
def _is_moved_copy(piece: Int64s, size: int, before: int, after: int, ages: int) -> bool:
    old, new = next_alive(piece, size, 0, before), next_alive(piece, size, 0, after)
    move = piece[2 * new] - piece[2 * old]
    while old < size and new < size and piece[2 * new] - piece[2 * old] == move:
        old, new = (
            next_alive(piece, size, old + 1, before),
            next_alive(piece, size, new + 1, after),
        )
    return old == size and new == size and not move & ages


@kernel
def find_clusters(lists: Lists, ash: Ash, size: int, watched: int) -> int:
    """Give each living cluster a box that glides with it. Count them, or say NO_REPEAT."""
    _link(lists, ash, size)
    settings, piece, boxes = lists.settings, ash.piece, ash.boxes
    end = clusters = 0
    for cell in range(size):
        if ash.links[LINKS * cell + CLUSTER] != cell:
            continue
        count = gather(ash, cell, CLUSTER, 0)
        now = next_alive(piece, count, 0, watched)
        if now == count:
            continue
        period = 1
        while not _is_moved_copy(piece, count, watched - period, watched, state_mask(settings)):
            period += 1
            if period > watched:
                return NO_REPEAT
        then = next_alive(piece, count, 0, watched - period)
        boxes[end + FIRST_CELL], boxes[end + CLUSTER_PERIOD] = cell, period
        end += AXES
        for axis in range(settings[DIMENSIONS]):
            low = high = coordinate(settings, piece[2 * now], axis)
            move = low - coordinate(settings, piece[2 * then], axis)
            for at in range(count):
                if piece[2 * at + 1] >> watched - period:
                    value = coordinate(settings, piece[2 * at], axis)
                    low, high = min(low, value), max(high, value)
            boxes[end], boxes[end + 1], boxes[end + 2] = (
                low + min(move, 0),
                high + max(move, 0),
                move,
            )
            end += 3
        clusters += 1
    return clusters


@inline
def moves(boxes: Int64s, box: int, words: int) -> bool:
    moving = False
    for at in range(box + AXES + 2, box + words, 3):
        moving |= boxes[at] != 0
    return moving


@kernel
def next_meeting(boxes: Int64s, clusters: int, words: int, watched: int) -> int:
    """0 if no clusters ever meet; else how long until the first that may are past, or NO_REPEAT."""
    wait = PAST_ALL
    for ship in range(0, clusters * words, words):
        if not moves(boxes, ship, words):
            continue
        for other in range(0, clusters * words, words):
            own_period, other_period = boxes[ship + CLUSTER_PERIOD], boxes[other + CLUSTER_PERIOD]
            scale = own_period * other_period
            first, last, abreast = 0, PAST_ALL, True
            for at in range(AXES, words, 3):
                # On this axis they are near at time t while least <= rate * t <= most.
                rate = boxes[ship + at + 2] * other_period - boxes[other + at + 2] * own_period
                least = (boxes[other + at] - boxes[ship + at + 1] - 2) * scale
                most = (boxes[other + at + 1] - boxes[ship + at] + 2) * scale
                if rate < 0:
                    rate, least, most = -rate, -most, -least
                if most < 0 or (rate == 0 and least > 0):
                    last = -1
                    break
                if rate:
                    first, last, abreast = (
                        max(first, -(-least // rate)),
                        min(last, most // rate),
                        False,
                    )
            if first > last:
                continue
            if not abreast:
                wait = min(wait, last + 1)
            elif own_period != other_period and scale > watched:
                return NO_REPEAT  # they have phases to share that were not seen
    return 0 if wait == PAST_ALL else wait
