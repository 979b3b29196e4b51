"""Visits the bricks that are awake, a generation at a time, on any number of threads.

Threads share nothing but flags that they only set, and the list of bricks that miss a member.
"""

import math
from collections.abc import Sequence
from functools import cache

from ..._compiler.language import (
    Bits,
    Tickets,
    count_ones,
    inline,
    kernel,
    next_ticket,
    runtime,
    select,
    spread,
    trailing_zeros,
    unsigned_shift,
)
from ..._stencils.circuits import Offset
from ..._stencils.registers import masks_at
from .records import PAGE, SLOTS_A_BRICK, WORDS, BrickRun, Bricks, BrickShape, seen_by

_SALTS = (0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5)
_NO_MORE = 2**62  # tickets
# What a generation costs besides its visits, in visits.
_A_GENERATION, _FLAGS_A_VISIT = 4, 1024

# For each member of a group, or of what is left of one, some planes.
Members = list[list[Bits]]


def _slid(shape: BrickShape, phase: int, group: Members, axis: int, step: int) -> Members:
    """What the cells to be written see at a step along an axis. Members pair off along it."""
    side, stride = shape.sides[axis], math.prod(shape.sides[:axis])
    start = (side - 1 if phase else 1) + step  # in the two members, end to end

    def window(own: Bits, other: Bits) -> Bits:
        low, high = (other, own) if phase else (own, other)
        if start in (0, side):
            return high if start else low
        if stride * side <= 64:
            width = stride * side
            return low.view(width).funnel_right(high.view(width), start * stride).view(64)
        low, high = low.view(32), high.view(32)
        run, moved = stride * side // 32, start * stride // 32
        lanes = (i + moved + (i % run + moved >= run) * (low.lanes - run) for i in range(low.lanes))
        return low.shuffle(lanes, high).view(64)

    return [list(map(window, *pair)) for pair in zip(group[::2], group[1::2], strict=True)]


def _next_state(bricks: Bricks, phase: int, group: Members) -> list[Bits]:
    shape, stencil, centre = bricks.shape, bricks.shape.stencil, group
    for axis in range(shape.dimensions):
        centre = _slid(shape, phase, centre, axis, 0)
    state, alive = centre[0], [[stencil.alive(member)] for member in group]
    masks = masks_at(stencil, bricks.masks, bricks.last_turn if phase else 0, state[0])
    if stencil.is_separable:
        sums = alive
        for axis in range(shape.dimensions):
            terms = (_slid(shape, phase, sums, axis, step) for step in (-1, 0, 1))
            sums = [stencil.add_along(axis + 1, three) for three in zip(*terms, strict=True)]
        return stencil.from_sum(state, sums[0], masks)

    @cache
    def seen(offset: Offset) -> Members:
        if not offset:
            return alive
        return _slid(shape, phase, seen(offset[:-1]), len(offset) - 1, offset[-1])

    return stencil.from_cells(state, lambda offset: seen(offset)[0][0], masks)


def _state(bricks: Bricks, phase: int, brick: int) -> list[Bits]:
    planes = bricks.shape.stencil.planes
    first = (bricks.room * phase + brick) * planes
    return [bricks.cells.load((first + plane) * WORDS, WORDS) for plane in range(planes)]


def _group_at(bricks: Bricks, phase: int, brick: int) -> int:
    return (bricks.room * phase + brick) * bricks.shape.members


def _readers(shape: BrickShape, phase: int, changed: Bits) -> int:
    """A bit for each member that reads a cell that changed."""
    zones = seen_by(shape, phase).tolist()
    return sum((changed & changed.like(zone)).any() << bit for bit, zone in enumerate(zones))


@inline
def _visit(bricks: Bricks, phase: int, brick: int) -> None:
    at, planes = _group_at(bricks, phase, brick), bricks.shape.stencil.planes
    members = [brick] + [bricks.groups[at + member] for member in range(1, bricks.shape.members)]
    after = _next_state(bricks, phase, [_state(bricks, phase, each) for each in members])
    before, changed = _state(bricks, 1 - phase, brick), spread(0, WORDS)
    for plane in range(planes):
        changed |= after[plane] ^ before[plane]
    if not changed.any():
        return
    written = bricks.room * (1 - phase)
    for plane in range(planes):
        bricks.cells.store(((written + brick) * planes + plane) * WORDS, after[plane])
    readers = _readers(bricks.shape, phase, changed)
    existing = bricks.groups.load(at, bricks.shape.members).nonzero_lanes()
    for member in range(bricks.shape.members):
        is_woken = readers & existing & 1 << member
        bricks.is_awake[written + select(is_woken, members[member], brick)] = 1
    if readers & ~existing:
        bricks.missing[brick] = readers & ~existing
        bricks.waiting[bricks.waiting_count.value.add(1)] = brick


@inline
def _visit_share(bricks: Bricks, phase: int, share: int) -> int:
    visits = 0
    for start in range(0, bricks.count, PAGE):
        if bricks.shares[start // PAGE] != share:
            continue
        awake = bricks.is_awake.load(bricks.room * phase + start, PAGE).nonzero_lanes()
        if awake:
            bricks.is_awake.store(bricks.room * phase + start, spread(0, PAGE, 8))
            visits += count_ones(awake)
        while awake:
            _visit(bricks, phase, start + trailing_zeros(awake))
            awake &= awake - 1
    return visits


@inline
def _slot_of(bricks: Bricks, place: Sequence[int]) -> int:
    """The slot of the brick at a place, or else the empty one where it belongs."""
    mixed, last = 0, bricks.room * SLOTS_A_BRICK - 1
    for axis in range(bricks.shape.dimensions):
        mixed += place[axis] * _SALTS[axis]
    slot = unsigned_shift((mixed ^ unsigned_shift(mixed, 29)) * _SALTS[0], 32) & last
    while bricks.slots[slot]:
        found = _place_of(bricks, bricks.slots[slot], 0, 0)
        if all(found[axis] == place[axis] for axis in range(bricks.shape.dimensions)):
            break
        slot = slot + 1 & last
    return slot


def _place_of(bricks: Bricks, brick: int, phase: int, member: int) -> list[int]:
    """Where a member of a brick's group belongs."""
    axes, step = range(bricks.shape.dimensions), 1 - 2 * phase
    return [bricks.places[brick * len(axes) + axis] + (member >> axis & 1) * step for axis in axes]


@kernel
def _link(bricks: Bricks, brick: int) -> None:
    """Enter a brick in the hash table, and put it and its neighbours in each other's groups."""
    bricks.slots[_slot_of(bricks, _place_of(bricks, brick, 0, 0))] = brick
    for link in range(runtime(2 * bricks.shape.members)):
        phase, member = divmod(link, bricks.shape.members)
        other = bricks.slots[_slot_of(bricks, _place_of(bricks, brick, phase, member))]
        bricks.groups[_group_at(bricks, phase, brick) + member] = other
        bricks.groups[_group_at(bricks, 1 - phase, other) + member] = brick  # 0's is unread


@inline
def _new_brick(bricks: Bricks, share: int) -> int:
    if not bricks.next_free[share] % PAGE:
        bricks.next_free[share], bricks.shares[bricks.count // PAGE] = bricks.count, share
        bricks.count += PAGE
    bricks.next_free[share] += 1
    return bricks.next_free[share] - 1


@kernel
def _make_missing(bricks: Bricks) -> bool:
    """Make and wake the members that the last generation missed. False if room runs out."""
    phase, left = 1 - (bricks.elapsed & 1), bricks.waiting_count.value.get()
    while left and bricks.count < bricks.room:
        left -= 1
        brick = bricks.waiting[left]
        while bricks.missing[brick]:
            member = trailing_zeros(bricks.missing[brick])
            bricks.missing[brick] &= bricks.missing[brick] - 1
            link = _group_at(bricks, phase, brick) + member
            if not bricks.groups[link]:
                place = _place_of(bricks, brick, phase, member)
                new = _new_brick(bricks, bricks.shares[brick // PAGE])
                for axis in range(bricks.shape.dimensions):
                    bricks.places[new * bricks.shape.dimensions + axis] = place[axis]
                _link(bricks, new)
            bricks.is_awake[bricks.room * (1 - phase) + bricks.groups[link]] = 1
    bricks.waiting_count.value.set(left)
    return left == 0


@kernel
def prepare(bricks: Bricks, most: int) -> bool:
    """Link up to so many of the bricks that the host laid out. True if they are ready to step."""
    for _ in range(min(most, bricks.unlinked)):
        _link(bricks, bricks.unlinked)
        bricks.unlinked -= 1
    return not bricks.unlinked and _make_missing(bricks)


@kernel
def advance(bricks: Bricks, run: BrickRun, tickets: Tickets, thread: int) -> None:
    """One thread's part in a generation or more. The last to finish one makes the new bricks."""
    while (ticket := next_ticket(tickets, _NO_MORE, run.shares)) >= 0:
        share, begun = thread, ticket // run.shares
        while not run.begun[share].value.exchange_if(begun, begun + 1):
            share = (share + 1) % run.shares
        if bricks.elapsed & 1:
            run.visits.add(_visit_share(bricks, 1, share))
        else:
            run.visits.add(_visit_share(bricks, 0, share))
        if run.shares_done.add(1) == run.shares - 1:
            bricks.busy = run.visits.get()
            bricks.elapsed += 1
            run.work_left -= bricks.busy + bricks.count // _FLAGS_A_VISIT + _A_GENERATION
            run.visits.set(0)
            run.shares_done.set(0)
            goes_on = bricks.busy and run.work_left > 0 and bricks.elapsed < run.last_generation
            if not (_make_missing(bricks) and goes_on):
                tickets.taken.set(_NO_MORE)
        tickets.finished.add(1)


ENTRIES = (prepare, advance)
