"""Steps the planes of a symmetric pattern's orbits by one generation.

A plane is `pitch` bytes: rows of `row` bytes end to end, one bit a cell, and then zeros. Its
outermost cells are dead, so no sum minds where one row or plane runs on into the next. A slot of
`sums` holds one block sum for each cell of a plane: as many planes as a sum has bits.

Orbits are visited in dictionary order, and the added axes are summed in turn. After an axis, what
remains is one slot for each orbit of the later coordinates. Those slots depend only on the
coordinates so far, so the next orbit works them out again only from the first that has changed.
"""

from .._rule import Rule
from .circuits import add3, add_numbers, next_from_sum, sum_planes
from .language import Int64s, Uint8s, inline, kernel, traced
from .pieces import take_ticket
from .vectors import Bits, Pointer

VECTOR = 64  # bytes
Three = tuple[Bits, Bits, Bits]


def _load(data: Pointer, at: Bits) -> Bits:
    return data.load(at, VECTOR).view(64)


def _load_sum(rule: Rule, sums: Pointer, at: Bits, pitch: Bits) -> list[Bits]:
    return [_load(sums, at + pitch * place) for place in range(sum_planes(rule))]


def _store_sum(sums: Pointer, at: Bits, pitch: Bits, total: list[Bits]) -> None:
    for place, plane in enumerate(total):
        sums.store(at + pitch * place, plane)


def _total(rule: Rule, sums: Pointer, terms: Three, i: Bits, pitch: Bits) -> list[Bits]:
    a, b, c = (_load_sum(rule, sums, at + i, pitch) for at in terms)
    return add_numbers(a, b, c, sum_planes(rule))


@traced
def slot_size(rule: Rule, pitch: Bits) -> Bits:
    return pitch * sum_planes(rule)


@traced
def add_cells(sums: Pointer, to: Bits, cells: Pointer, terms: Three, i: Bits, pitch: Bits) -> None:
    """Three cells add up to two bits. The slot's higher planes stay zero."""
    _store_sum(sums, to + i, pitch, list(add3(*(_load(cells, at + i) for at in terms))))


@traced
def add_sums(rule: Rule, sums: Pointer, to: Bits, terms: Three, i: Bits, pitch: Bits) -> None:
    _store_sum(sums, to + i, pitch, _total(rule, sums, terms, i, pitch))


@traced
def add_along_x(rule: Rule, sums: Pointer, to: Bits, at: Bits, i: Bits, pitch: Bits) -> None:
    before, here, after = (_load_sum(rule, sums, at + i + skew, pitch) for skew in (-8, 0, 8))
    west = [plane.funnel_left(below, 1) for plane, below in zip(here, before, strict=True)]
    east = [plane.funnel_right(above, 1) for plane, above in zip(here, after, strict=True)]
    _store_sum(sums, to + i, pitch, add_numbers(west, here, east, sum_planes(rule)))


@traced
def apply_rule(
    rule: Rule,
    target: Pointer,
    source: Pointer,
    at: Bits,
    sums: Pointer,
    rows: Three,
    i: Bits,
    pitch: Bits,
) -> None:
    block_sum = _total(rule, sums, rows, i, pitch)
    target.store(at + i, next_from_sum(rule, _load(source, at + i), block_sum))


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
    rule: Rule,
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
    size = slot_size(rule, pitch)
    whole, along_x = first_slots[axes - 1] * size, first_slots[axes] * size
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
                    if axis == 0:
                        planes = (a * pitch, b * pitch, c * pitch)
                        for i in range(0, pitch, VECTOR):
                            add_cells(sums, slot * size, source, planes, i, pitch)
                    else:
                        slots = (a * size, b * size, c * size)
                        for i in range(0, pitch, VECTOR):
                            add_sums(rule, sums, slot * size, slots, i, pitch)
            for i in range(0, pitch, VECTOR):
                add_along_x(rule, sums, along_x, whole, i, pitch)
            rows = (along_x - row, along_x, along_x + row)
            for i in range(0, pitch, VECTOR):
                apply_rule(rule, target, source, orbit * pitch, sums, rows, i, pitch)
            changed = next_orbit(coordinates, axes)


ENTRIES = (step,)
