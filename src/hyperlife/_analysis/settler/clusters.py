"""Steps a sorted list of cells, and proves from its trail that it has settled.

It runs any dimension, under a rule that is given as a table. `_analysis.clusters` is the same
proof with no kernel.
"""

from ..._compiler.language import Array, inline, kernel
from .records import CLUSTER, ISLAND, MARGIN, KeyPair, Lists, Trail, TrailLinks

PAST_ALL = 3 << 61  # ends a list
OVERFLOW = -1
NO_REPEAT = -1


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
        # Masks in place of branches, which would be mispredicted half of the time. Each is all ones
        # if its key is the least, and comes straight from the keys: the next turn waits for it.
        is_first = ~(second - first | third - first) >> 63
        is_second = ~(first - second | third - second) >> 63
        is_third = ~(first - third | second - third) >> 63
        total = (source[ahead].value & shared & is_first) << from_after
        total += source[here].value & is_second
        total += (source[behind].value & shared & is_third) << from_before
        target[end].key, target[end].value = min(first, second, third), total
        ahead, here, behind = ahead - is_first, here - is_second, behind - is_third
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


@kernel
def watch(lists: Lists, trail: Trail, cells: Array[int], count: int) -> bool:
    """Advance the cells by `trail.watched`, and record their trail unless room runs out."""
    seen, merged, size = trail.cells, lists.sums, 0
    for time in range(trail.watched + 1):
        if time:
            count = step_list(lists, cells, count)
        if count == OVERFLOW or size + count > trail.room:
            return False
        cells[count] = seen[size].key = PAST_ALL
        old = new = end = 0
        while old < size or new < count:
            key = min(seen[old].key, cells[new])
            was, now = seen[old].key == key, cells[new] == key
            merged[end].key, merged[end].value = key, seen[old].value & -was | now << time
            old += was
            new += now
            end += 1
        size = end
        for at in range(size):
            seen[at].key, seen[at].value = merged[at].key, merged[at].value
    trail.size = size
    return True


@inline
def _root(links: Array[TrailLinks], cell: int, kind: int) -> int:
    while (parent := links[cell].first[kind]) != cell:
        links[cell].first[kind] = cell = links[parent].first[kind]
    return cell


@inline
def _join(links: Array[TrailLinks], first: int, second: int, kind: int) -> None:
    first, second = _root(links, first, kind), _root(links, second, kind)
    links[max(first, second)].first[kind] = min(first, second)


def _within(difference: int, reach: int, ones: int) -> bool:
    """Whether two keys that differ by so much are within reach on every axis."""
    fields = difference + reach * ones  # each must be from 0 to twice the reach
    return (fields | fields + (7 - 2 * reach) * ones) & ~(7 * ones) == 0


@kernel
def _link(lists: Lists, trail: Trail) -> None:
    cells, links, ones = trail.cells, trail.links, lists.ones
    first, places = 0, ~lists.state_mask
    for cell in range(trail.size):
        here = cells[cell].key & places
        for kind in (ISLAND, CLUSTER):
            links[cell].first[kind], links[cell].following[kind] = cell, 0
        while cells[first].key < here - 2 * ones:
            first += 1
        lists.work += (cell - first) >> 3
        for other in range(first, cell):
            difference = here - (cells[other].key & places)
            if _within(difference, 2, ones):
                _join(links, cell, other, CLUSTER)
                if _within(difference, 1, ones):
                    _join(links, cell, other, ISLAND)
    for cell in range(trail.size - 1, 0, -1):
        for kind in (ISLAND, CLUSTER):
            root = links[cell].first[kind] = _root(links, cell, kind)
            if root != cell:
                links[cell].following[kind] = links[root].following[kind]
                links[root].following[kind] = cell


@kernel
def gather(trail: Trail, cell: int, kind: int, since: int) -> int:
    """Gather the island or cluster that starts at a cell, from a generation on. Give its size."""
    size = 0
    while True:
        times = trail.cells[cell].value >> since
        trail.gathered[size].key, trail.gathered[size].value = trail.cells[cell].key, times
        size += times != 0
        cell = trail.links[cell].following[kind]
        if not cell:
            return size


@inline
def next_alive(cells: Array[KeyPair], size: int, at: int, time: int) -> int:
    while at < size and not cells[at].value >> time & 1:
        at += 1
    return at


@inline
def _is_moved_copy(cells: Array[KeyPair], size: int, before: int, after: int, ages: int) -> bool:
    old, new = next_alive(cells, size, 0, before), next_alive(cells, size, 0, after)
    move = cells[new].key - cells[old].key
    while old < size and new < size and cells[new].key - cells[old].key == move:
        old, new = next_alive(cells, size, old + 1, before), next_alive(cells, size, new + 1, after)
    return old == size and new == size and not move & ages


@kernel
def find_repeats(lists: Lists, trail: Trail) -> bool:
    """Give each living cluster its period and a box that glides with it, if all repeat."""
    _link(lists, trail)
    cells, watched = trail.gathered, trail.watched
    trail.repeat_count = 0
    for first in range(trail.size):
        if trail.links[first].first[CLUSTER] != first:
            continue
        size = gather(trail, first, CLUSTER, 0)
        now = next_alive(cells, size, 0, watched)
        if now == size:
            continue
        period = 1
        while not _is_moved_copy(cells, size, watched - period, watched, lists.state_mask):
            period += 1
            if period > watched:
                return False
        then = next_alive(cells, size, 0, watched - period)
        repeat = trail.repeats[trail.repeat_count]
        repeat.first, repeat.period = first, period
        repeat.moves = cells[now].key != cells[then].key
        for axis in range(lists.dimensions):
            low = high = lists.coordinate(cells[now].key, axis)
            move = low - lists.coordinate(cells[then].key, axis)
            for at in range(size):
                if cells[at].value >> watched - period:
                    value = lists.coordinate(cells[at].key, axis)
                    low, high = min(low, value), max(high, value)
            glide = trail.glides[trail.repeat_count * lists.dimensions + axis]
            glide.low, glide.high, glide.move = low + min(move, 0), high + max(move, 0), move
        trail.repeat_count += 1
    return True


@kernel
def next_meeting(trail: Trail, dimensions: int) -> int:
    """0 if no clusters ever meet; else how long until the first that may are past, or NO_REPEAT."""
    wait = PAST_ALL
    for ship in range(trail.repeat_count):
        if not trail.repeats[ship].moves:
            continue
        for other in range(trail.repeat_count):
            own_period, other_period = trail.repeats[ship].period, trail.repeats[other].period
            scale = own_period * other_period
            first, last, abreast = 0, PAST_ALL, True
            for axis in range(dimensions):
                ours, theirs = (trail.glides[each * dimensions + axis] for each in (ship, other))
                # On this axis they are near at time t while least <= rate * t <= most.
                rate = ours.move * other_period - theirs.move * own_period
                least = (theirs.low - ours.high - 2) * scale
                most = (theirs.high - ours.low + 2) * scale
                if rate < 0:
                    rate, least, most = -rate, -most, -least
                if most < 0 or (rate == 0 and least > 0):
                    last = -1
                    break
                if rate:
                    first, last = max(first, -(-least // rate)), min(last, most // rate)
                    abreast = False
            if first > last:
                continue
            if not abreast:
                wait = min(wait, last + 1)
            elif own_period != other_period and scale > trail.watched:
                return NO_REPEAT  # they have phases to share that were not seen
    return 0 if wait == PAST_ALL else wait
