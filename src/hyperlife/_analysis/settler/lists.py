"""Steps a sorted list of cells, in any dimension and under a rule that is given as a table."""

from typing import NamedTuple

from ..._compiler.language import Int64s, Uint8s, inline, kernel
from .layout import (
    BITS,
    DIMENSIONS,
    FATE_MASK,
    MARGIN,
    ONES,
    OWN_BITS,
    ROOM,
    SHIFTS,
    STATE_BITS,
    WORK,
)

PAST_ALL = 3 << 61  # ends a list
OVERFLOW = -1


class Lists(NamedTuple):
    settings: Int64s
    state: Int64s
    fates: Uint8s  # the next state, at a cell's sum
    sums: Int64s  # pairs, as is `spare`
    spare: Int64s


@inline
def field_of(settings: Int64s, axis: int) -> int:
    """The lowest bit of an axis's field."""
    bit: int = settings[STATE_BITS] + axis * settings[BITS]
    return bit


@inline
def state_mask(settings: Int64s) -> int:
    mask: int = (1 << settings[STATE_BITS]) - 1
    return mask


@kernel
def _spread(settings: Int64s, source: Int64s, count: int, target: Int64s, axis: int) -> int:
    """Add each pair's value to the cells before and after it. Its own state stays with the cell."""
    stride, room = 1 << field_of(settings, axis), settings[ROOM]
    shared = -1 << settings[OWN_BITS]
    from_before, from_after = settings[SHIFTS + 2 * axis] & 63, settings[SHIFTS + 2 * axis + 1] & 63
    source[2 * count] = PAST_ALL
    ahead = here = behind = end = 0
    while behind < 2 * count:
        first, second, third = source[ahead] - stride, source[here], source[behind] + stride
        key = min(first, second, third)
        # Masks in place of branches, which would be mispredicted half of the time.
        total = (source[ahead + 1] & shared * (first == key)) << from_after
        total += source[here + 1] & -1 * (second == key)
        total += (source[behind + 1] & shared * (third == key)) << from_before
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
    ages, live, fate_mask = state_mask(settings), 1 << settings[OWN_BITS], settings[FATE_MASK]
    for index in range(count):
        age = cells[index] & ages
        source[2 * index], source[2 * index + 1] = cells[index] - age, age + 1 + live * (age == 0)
    for axis in range(settings[DIMENSIONS]):
        count = _spread(settings, source, count, target, axis)
        if count == OVERFLOW:
            return OVERFLOW
        source, target = target, source
    lists.state[WORK] += count
    alive = 0
    for index in range(count):
        fate = int(lists.fates[source[2 * index + 1] & fate_mask])
        cells[alive] = source[2 * index] + fate - 1
        alive += fate != 0
    margin, outside = MARGIN * settings[ONES], 0
    for index in range(alive):
        outside |= (cells[index] - margin) | (cells[index] + margin)
    return OVERFLOW if outside & settings[ONES] << settings[BITS] - 1 else alive


@inline
def coordinate(settings: Int64s, key: int, axis: int) -> int:
    value: int = key >> field_of(settings, axis) & (1 << settings[BITS]) - 1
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
