"""Steps a sorted list of cells, in any dimension and under a rule that is given as a table."""

from typing import NamedTuple

from ...._jit.language import Int64s, Uint8s, inline, kernel
from .layout import BITS, DIMENSIONS, MARGIN, ONES, ROOM, WORK

PAST_ALL = 3 << 61  # ends a list
OVERFLOW = -1


class Lists(NamedTuple):
    settings: Int64s
    state: Int64s
    fates: Uint8s  # the next state, at twice the block sum plus the present state
    sums: Int64s  # pairs, as is `spare`
    spare: Int64s


@kernel
def _spread(source: Int64s, count: int, target: Int64s, stride: int, room: int) -> int:
    """Add each pair's value to the cells before and after it. Its low bit stays with the cell."""
    source[2 * count] = PAST_ALL
    ahead = here = behind = end = 0
    while behind < 2 * count:
        first, second, third = source[ahead] - stride, source[here], source[behind] + stride
        key = min(first, second, third)
        # Masks in place of branches, which would be mispredicted half of the time.
        total = source[ahead + 1] & -2 * (first == key)
        total += source[here + 1] & -1 * (second == key)
        total += source[behind + 1] & -2 * (third == key)
        target[end], target[end + 1] = key, total
        ahead += 2 * (first == key)
        here += 2 * (second == key)
        behind += 2 * (third == key)
        end += 2
        if end > 2 * room:
            return OVERFLOW
    return end >> 1


@kernel
def step_list(lists: Lists, cells: Int64s, count: int) -> int:
    """One generation in place: the new count, or OVERFLOW past the room or the keys' range."""
    settings, source, target = lists.settings, lists.sums, lists.spare
    for index in range(count):
        source[2 * index], source[2 * index + 1] = cells[index], 3
    for axis in range(settings[DIMENSIONS]):
        count = _spread(source, count, target, 1 << axis * settings[BITS], settings[ROOM])
        if count == OVERFLOW:
            return OVERFLOW
        source, target = target, source
    lists.state[WORK] += count
    alive = 0
    for index in range(count):
        cells[alive] = source[2 * index]
        alive += lists.fates[source[2 * index + 1]]
    margin, outside = MARGIN * settings[ONES], 0
    for index in range(alive):
        outside |= (cells[index] - margin) | (cells[index] + margin)
    return OVERFLOW if outside & settings[ONES] << settings[BITS] - 1 else alive


@inline
def coordinate(settings: Int64s, key: int, axis: int) -> int:
    value: int = key >> axis * settings[BITS] & (1 << settings[BITS]) - 1
    return value


@inline
def copy(source: Int64s, target: Int64s, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


@inline
def first_generation(trail: Int64s, size: int, cells: Int64s) -> int:
    """List the cells of those pairs whose lowest bit is set, and count them."""
    count = 0
    for at in range(size):
        cells[count] = trail[2 * at]
        count += trail[2 * at + 1] & 1
    return count
