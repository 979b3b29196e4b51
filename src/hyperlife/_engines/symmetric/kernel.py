"""Steps the planes of a symmetric pattern's orbits by one generation. See `records`.

Orbits are visited in dictionary order, and the added axes are summed in turn. After an axis, what
remains is one slot for each orbit of the later coordinates. Those slots depend only on the
coordinates so far, so the next orbit works them out again only from the first that has changed.
The sum along x is taken with the last added axis, and the sum along y with the rule.
"""

from collections.abc import Sequence

from ..._compiler.language import U8, Array, Bits, inline, kernel, select
from ..._compiler.records import LANES
from ..._stencils.circuits import add_numbers, no_masks
from .records import VECTOR, OrbitStep

VectorSum = list[Bits]  # one vector for each bit


def _add_three(job: OrbitStep, terms: Sequence[Array[U8]], bits: int, at: int) -> VectorSum:
    """One vector of the sum of three numbers of so many bits. Three cells need only two."""
    a, b, c = (
        [term.load(job.pitch * bit + at, VECTOR).view(64) for bit in range(bits)] for term in terms
    )
    return add_numbers(a, b, c, 2 if bits == 1 else job.stencil.sum_planes)


def _add_along_x(job: OrbitStep, before: VectorSum, here: VectorSum, after: VectorSum) -> VectorSum:
    """Add each cell's left and right neighbours, which may lie in the vectors either side."""
    west, east = [], []
    for left, plane, right in zip(before, here, after, strict=True):
        west.append(plane.funnel_left(left.shuffle(range(LANES - 1, 2 * LANES - 1), plane), 1))
        east.append(plane.funnel_right(plane.shuffle(range(1, LANES + 1), right), 1))
    return add_numbers(west, here, east, job.stencil.sum_planes)


def _store(job: OrbitStep, slot: Array[U8], at: int, total: VectorSum) -> None:
    for bit, plane in enumerate(total):
        slot.store(job.pitch * bit + at, plane)


@inline
def _add_planes(
    job: OrbitStep, slot: Array[U8], terms: Sequence[Array[U8]], bits: int, also_along_x: bool
) -> None:
    """Fill a slot with the sum of three planes of numbers."""
    pitch = job.pitch
    if not also_along_x:
        for at in range(0, pitch, VECTOR):
            _store(job, slot, at, _add_three(job, terms, bits, at))
        return
    # The plane's two ends stand in for what lies beyond each other: both are dead.
    before, here = _add_three(job, terms, bits, pitch - VECTOR), _add_three(job, terms, bits, 0)
    for at in range(0, pitch, VECTOR):
        after = _add_three(job, terms, bits, select(at + VECTOR < pitch, at + VECTOR, 0))
        _store(job, slot, at, _add_along_x(job, before, here, after))
        before, here = here, after


@inline
def _sum_axis(job: OrbitStep, sums: Array[U8], axis: int, value: int) -> None:
    """Fill an axis's run of slots, for its coordinate's value."""
    first, bits, is_last = job.first_slots[axis], job.stencil.sum_planes, axis == job.axes - 1
    for number in range(first, first + job.slot_counts[axis * job.values + value]):
        slot = sums[number * bits * job.pitch :]
        parts = [job.parts[number * job.values + v] for v in (abs(value - 1), value, value + 1)]
        if axis == 0:
            _add_planes(job, slot, [job.source[part:] for part in parts], 1, is_last)
        elif axis == 1:
            _add_planes(job, slot, [sums[part:] for part in parts], 2, is_last)
        else:
            _add_planes(job, slot, [sums[part:] for part in parts], bits, is_last)


@inline
def _next_orbit(coordinates: Array[int], axes: int) -> int:
    """Move on in dictionary order, and give the first axis whose coordinate has changed."""
    axis = axes - 1
    while axis and coordinates[axis] == coordinates[axis - 1]:
        coordinates[axis] = 0
        axis -= 1
    coordinates[axis] += 1
    return axis


@kernel
def step(job: OrbitStep, sums: Array[U8], coordinates: Array[int]) -> None:
    """Take first coordinates until none is left, and step the orbits that start with each."""
    stencil, pitch = job.stencil, job.pitch
    last_slot = job.first_slots[job.axes - 1] * stencil.sum_planes * pitch
    rows = [sums[last_slot + job.row * dy :] for dy in (-1, 0, 1)]
    while (first_value := job.reach - job.taken.add(1)) >= 0:
        for axis in range(job.axes):
            coordinates[axis] = 0 if axis else first_value
        changed = 0
        for orbit in range(job.first_orbits[first_value], job.first_orbits[first_value + 1]):
            for axis in range(changed, job.axes):
                _sum_axis(job, sums, axis, coordinates[axis])
            for at in range(0, pitch, VECTOR):
                cells = job.source.load(orbit * pitch + at, VECTOR).view(64)
                total = _add_three(job, rows, stencil.sum_planes, at)
                job.target.store(orbit * pitch + at, *stencil.from_sum([cells], total, no_masks))
            changed = _next_orbit(coordinates, job.axes)


ENTRIES = (step,)
