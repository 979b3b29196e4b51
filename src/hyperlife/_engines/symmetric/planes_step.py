"""One generation of orbit planes, in NumPy alone.

The added axes are summed one at a time. Part way through, a sum depends on the coordinates that are
done and on those still pending, but on the order of neither. So there is one plane for each pair
of an orbit of done coordinates and an orbit of pending ones.
"""

import numpy as np
from numpy.typing import NDArray

from ..._cells.symmetric import OrbitPlanes, orbits
from ..._cells.symmetric.base import grown
from ..._cells.symmetric.planes import packed
from ..._rules import Rule
from ..._space import corner
from .sums import BlockSums, neighbours


def step_planes(cells: OrbitPlanes, rule: Rule) -> OrbitPlanes:
    assert cells.bounds is not None
    axes, reach, frame = cells.axes, cells.reach, grown(cells.bounds[:2], 1)
    arithmetic = BlockSums(rule)
    within_next_reach = np.arange(orbits.count(axes, reach + 1))
    alive = cells.planes(orbits.numbered(within_next_reach, axes, reach + 1), frame)

    # Indexed [done, pending, y, x]. The last pending orbit is the first out of reach, so is empty.
    sums = arithmetic.in_plane(alive[: orbits.count(axes, reach) + 1])[None]
    for done, joined in enumerate(reversed(joining_tables(axes, reach)), start=1):
        values, rests = orbits.split(np.arange(orbits.count(done, reach + 1)), done, reach + 1)
        seen = (sums[rests[:, None], joined.T[value]] for value in neighbours(values))
        sums = arithmetic.add(*seen)
    return OrbitPlanes(packed(arithmetic.next_state(alive, sums[:, 0])), axes, corner(frame))


def joining_tables(axes: int, reach: int) -> list[NDArray[np.int64]]:
    """`tables[m][orbit, v]` is the number of an orbit of m axes once the value v has joined it.

    Values go up to reach + 2, which the next generation sees. All orbits out of reach are empty,
    so the first of them stands for them all, as a result and as each table's last row.
    """
    values = np.arange(reach + 3)
    tables: list[NDArray[np.int64]] = []
    for m in range(axes):
        starts = orbits.firsts(m + 1, reach + 2)
        numbers = np.arange(orbits.count(m, reach))
        table = starts + numbers[:, None]  # right wherever v goes in front
        if m:
            first_values, rests = orbits.split(numbers, m, reach)
            behind = starts[first_values, None] + tables[-1][rests]
            table = np.where(values < first_values[:, None], behind, table)
        empty = orbits.count(m + 1, reach)
        tables.append(np.vstack([np.minimum(table, empty), np.full_like(values, empty)]))
    return tables
