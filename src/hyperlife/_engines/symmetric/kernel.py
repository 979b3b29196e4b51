"""Steps the planes of a symmetric pattern's orbits by one generation.

A plane is `pitch` bytes: rows of `row` bytes end to end, one bit a cell, and then zeros. Its
outermost cells are dead, so no sum minds where one row or plane runs on into the next. A slot of
`sums` holds one block sum for each cell of a plane: as many planes as a sum has bits.

Orbits are visited in dictionary order, and the added axes are summed in turn. After an axis, what
remains is one slot for each orbit of the later coordinates. Those slots depend only on the
coordinates so far, so the next orbit works them out again only from the first that has changed.
The sum along x is taken with the last added axis, and the sum along y with the rule.
"""

from ..._compiler.buffers import LANES
from ..._compiler.language import Int64s, Uint8s, inline, kernel, traced
from ..._compiler.tickets import take_ticket
from ..._compiler.vectors import Bits, Pointer
from ..._stencils.circuits import add_numbers, no_masks
from ..._stencils.stencil import Stencil

VECTOR = 8 * LANES  # bytes
Sum = tuple[Bits, ...]  # one vector for each bit
Three = tuple[int, int, int]
# Where each plane of a number lies in its slot. Code is compiled for each length of this tuple.
Places = tuple[int, ...]


@traced
def all_places(stencil: Stencil, pitch: Bits) -> tuple[Bits, ...]:
    return tuple(pitch * place for place in range(stencil.sum_planes))


@traced
def add_three(stencil: Stencil, data: Pointer, terms: Sum, places: Sum, i: Bits) -> Sum:
    """One vector of the sum of three numbers. Three single cells need only two bits."""
    a, b, c = ([data.load(at + place + i, VECTOR).view(64) for place in places] for at in terms)
    return tuple(add_numbers(a, b, c, 2 if len(places) == 1 else stencil.sum_planes))


@traced
def add_along_x(stencil: Stencil, before: Sum, here: Sum, after: Sum) -> Sum:
    """Add each cell's left and right neighbours, which may lie in the vectors either side."""
    west, east = [], []
    for left, plane, right in zip(before, here, after, strict=True):
        west.append(plane.funnel_left(left.shuffle(range(LANES - 1, 2 * LANES - 1), plane), 1))
        east.append(plane.funnel_right(plane.shuffle(range(1, LANES + 1), right), 1))
    return tuple(add_numbers(west, here, east, stencil.sum_planes))


@traced
def store_sum(sums: Pointer, at: Bits, pitch: Bits, total: Sum) -> None:
    for place, plane in enumerate(total):
        sums.store(at + pitch * place, plane)


@traced
def apply_rule(
    stencil: Stencil, target: Pointer, source: Pointer, at: Bits, block_sum: Sum
) -> None:
    cells = source.load(at, VECTOR).view(64)
    target.store(at, *stencil.from_sum([cells], block_sum, no_masks))


@inline
def add_planes(
    stencil: Stencil,
    sums: Uint8s,
    to: int,
    data: Uint8s,
    terms: Three,
    places: Places,
    pitch: int,
    also_along_x: bool,
) -> None:
    """Fill the slot at `to` with the sum of three planes of numbers."""
    if not also_along_x:
        for i in range(0, pitch, VECTOR):
            store_sum(sums, to + i, pitch, add_three(stencil, data, terms, places, i))
        return
    # The plane's two ends stand in for what lies beyond each other: both are dead.
    before = add_three(stencil, data, terms, places, pitch - VECTOR)
    here = add_three(stencil, data, terms, places, 0)
    for i in range(0, pitch, VECTOR):
        after = add_three(stencil, data, terms, places, i + VECTOR if i + VECTOR < pitch else 0)
        store_sum(sums, to + i, pitch, add_along_x(stencil, before, here, after))
        before, here = here, after


@inline
def next_orbit(coordinates: Int64s, axes: int) -> int:
    """Move on in dictionary order, and give the first axis whose coordinate has changed."""
    axis = axes - 1
    while axis and coordinates[axis] == coordinates[axis - 1]:
        coordinates[axis] = 0
        axis -= 1
    coordinates[axis] += 1
    return axis


@kernel
def step(
    stencil: Stencil,
    source: Uint8s,
    target: Uint8s,
    sums: Uint8s,
    coordinates: Int64s,
    tickets: Int64s,
    reach: int,
    axes: int,
    row: int,
    pitch: int,
    values: int,
    first_orbits: Int64s,
    first_slots: Int64s,
    slot_counts: Int64s,
    parts: Int64s,
) -> int:
    """Each ticket is a first coordinate, from `reach` down: step the orbits that start with it.

    The tables have a column for each of `values`; see `SlotPlan` in the engine.
    """
    places = all_places(stencil, pitch)
    size = len(places) * pitch
    last_slot = first_slots[axes - 1] * size
    rows = (last_slot - row, last_slot, last_slot + row)
    while True:
        first_value = reach - take_ticket(tickets)
        if first_value < 0:
            return 0
        for axis in range(axes):
            coordinates[axis] = 0 if axis else first_value
        changed = 0
        for orbit in range(first_orbits[first_value], first_orbits[first_value + 1]):
            for axis in range(changed, axes):
                value = coordinates[axis]
                first_slot = first_slots[axis]
                for slot in range(first_slot, first_slot + slot_counts[axis * values + value]):
                    at = slot * values
                    a, b, c = parts[at + abs(value - 1)], parts[at + value], parts[at + value + 1]
                    to, is_last = slot * size, axis == axes - 1
                    if axis == 0:
                        add_planes(stencil, sums, to, source, (a, b, c), (0,), pitch, is_last)
                    elif axis == 1:
                        add_planes(stencil, sums, to, sums, (a, b, c), (0, pitch), pitch, is_last)
                    else:
                        add_planes(stencil, sums, to, sums, (a, b, c), places, pitch, is_last)
            for i in range(0, pitch, VECTOR):
                block_sum = add_three(stencil, sums, rows, places, i)
                apply_rule(stencil, target, source, orbit * pitch + i, block_sum)
            changed = next_orbit(coordinates, axes)


ENTRIES = (step,)
