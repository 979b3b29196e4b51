"""Steps a sorted list of cells, in any dimension and under a rule that is given as a table."""

from ..._compiler.language import Array, inline, kernel
from .records import MARGIN, KeyPair, Lists

PAST_ALL = 3 << 61  # ends a list
OVERFLOW = -1


@inline
def _spread(
    lists: Lists, source: Array[KeyPair], count: int, target: Array[KeyPair], axis: int
) -> int:
    """Add each pair's value to the cells before and after it. Its own state stays with the cell."""
    stride, room = 1 << lists.state_bits + axis * lists.bits, lists.room
    shared = -1 << lists.own_bits
    from_before, from_after = lists.shifts[2 * axis], lists.shifts[2 * axis + 1]
    source[count].key = PAST_ALL
    ahead = here = behind = end = 0
    while behind < count:
        first, second = source[ahead].key - stride, source[here].key
        third = source[behind].key + stride
        key = min(first, second, third)
        # Masks in place of branches, which would be mispredicted half of the time.
        total = (source[ahead].value & shared * (first == key)) << from_after
        total += source[here].value & -(second == key)
        total += (source[behind].value & shared * (third == key)) << from_before
        target[end].key, target[end].value = key, total
        ahead += first == key
        here += second == key
        behind += third == key
        end += 1
        if end > room:
            return OVERFLOW
    return end


@kernel
def step_list(lists: Lists, cells: Array[int], count: int) -> int:
    """One generation in place: the new count, or OVERFLOW past the room or the keys' range."""
    source, target = lists.sums, lists.spare
    ages, live, fate_mask = lists.state_mask, 1 << lists.own_bits, lists.fate_mask
    for index in range(count):
        age = cells[index] & ages
        source[index].key, source[index].value = cells[index] - age, age + 1 + live * (age == 0)
    for axis in range(lists.dimensions):
        count = _spread(lists, source, count, target, axis)
        if count == OVERFLOW:
            return OVERFLOW
        source, target = target, source
    lists.work += count
    alive = 0
    for index in range(count):
        fate = lists.fates[source[index].value & fate_mask]
        cells[alive] = source[index].key + fate - 1
        alive += fate != 0
    margin, outside = MARGIN * lists.ones, 0
    for index in range(alive):
        outside |= (cells[index] - margin) | (cells[index] + margin)
    return OVERFLOW if outside & lists.ones << lists.bits - 1 else alive


@inline
def first_generation(trail: Array[KeyPair], size: int, cells: Array[int]) -> int:
    """List the cells of a trail whose lowest bit is set, and count them."""
    count = 0
    for at in range(size):
        cells[count] = trail[at].key
        count += trail[at].value & 1
    return count
