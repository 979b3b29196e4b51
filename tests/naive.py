"""The slow, obvious Life that every engine is compared with."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import product
from operator import add
from typing import NamedTuple


def step(cells, birth=(3,), survival=(2, 3), *, size=None, edges="infinite", generations=1):
    """Advance a set of coordinate tuples."""
    cells = set(cells)
    for _ in range(generations):
        counts = Counter(other for cell in cells for other in neighbours(cell, size, edges))
        candidates = set(product(*map(range, size))) if size else cells | set(counts)
        cells = {c for c in candidates if counts[c] in (survival if c in cells else birth)}
    return cells


def neighbours(cell, size=None, edges="infinite"):
    for offset in product((-1, 0, 1), repeat=len(cell)):
        if any(offset):
            other = tuple(a + b for a, b in zip(cell, offset, strict=True))
            if edges == "wrap":
                other = tuple(a % length for a, length in zip(other, size, strict=True))
            yield other


def after(universe, generations):
    """The cells that a universe should hold after so many more generations."""
    return step(
        universe.pattern,
        universe.rule.birth,
        universe.rule.survival,
        size=universe.size,
        edges=universe.edges,
        generations=generations,
    )


class Model(NamedTuple):
    """Any rule. `fate(state, around)` is the next state, where `around` follows `offsets`."""

    text: str
    states: int
    offsets: list
    fate: Callable


def step_states(cells, model, size, edges="dead", seam=(1, (0, 0)), background=0):
    """One generation of a dict of states, which on a live background lists the dead cells.

    `size` has None for an endless axis. Gives the cells and the background.
    """
    if None in size:
        after = model.fate(background, [background] * len(model.offsets))
        reach = max(abs(step) for offset in model.offsets for step in offset)
        axes = [
            range(length)
            if length
            else {cell[axis] + step for cell in cells for step in range(-reach, reach + 1)}
            for axis, length in enumerate(size)
        ]
    else:
        after, axes = 0, map(range, size)

    @cache
    def state(place):
        cell = seen_at(place, size, edges, *seam)
        return cells.get(cell, 0) ^ background

    found = {}
    for cell in product(*axes):
        around = [state(tuple(map(add, cell, offset))) for offset in model.offsets]
        found[cell] = model.fate(state(cell), around) ^ after
    return {cell: state for cell, state in found.items() if state}, after


def seen_at(place, size, edges, twist, shift):
    """Walk back in over one edge at a time. Past a wall lies a place that never holds a cell."""
    if edges in ("dead", "infinite"):
        return place
    if edges == "wrap" and not any(shift):
        return tuple(value % n if n else value for value, n in zip(place, size, strict=True))
    at = list(place[:2])
    while outside := [axis for axis in (0, 1) if not 0 <= at[axis] < size[axis]]:
        axis = outside[0]
        other, sign = 1 - axis, 1 if at[axis] > 0 else -1
        if edges == "sphere":
            at[axis] = (2 * size[axis] - 1 if sign > 0 else -1) - at[axis]
            at.reverse()
            continue
        at[axis] -= sign * size[axis]
        if edges == "wrap":
            at[other] += sign * shift[other]
        elif edges == "cross" or twist == other:
            at[other] = size[other] - 1 - shift[other] - at[other]
    return (*at, *(value % n if n else value for value, n in zip(place[2:], size[2:], strict=True)))
