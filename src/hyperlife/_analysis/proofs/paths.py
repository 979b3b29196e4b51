"""Whether the cores, streams and ash of a growing pattern keep apart for ever.

From one lap to the next, a body moves by one of its `moves`. Ash and cores have one. A stream has
two, since each later copy first rode along with the core. So two bodies' offset is always a sum of
differences of their moves, and it is enough that no such sum brings them near during one lap.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._cells import Coordinates
from ..._cells.algebra import among
from ..._space import Cell
from .clusters import CellRows, Cluster

# For each cell of each generation of a lap: its coordinates, and then the generation.
Timed = Coordinates

_MOST_SURROUNDING = 2**23  # cells


@dataclass(frozen=True, eq=False)
class MovingBody:
    moves: frozenset[Cell]
    # For each of its clusters, every place that it visits in the lap.
    sweeps: list[Coordinates]
    timed: Callable[[], Timed]

    @classmethod
    def of_core(cls, frames: list[CellRows], shift: Cell) -> "MovingBody":
        """A core in its second lap."""
        timed = np.concatenate(frames)
        timed += (*shift, 0)
        timed[:, -1] = np.repeat(np.arange(len(frames)), list(map(len, frames)))
        return cls(frozenset([shift]), [_distinct(timed[:, :-1])], lambda: timed)

    @classmethod
    def of_clusters(
        cls, clusters: list[Cluster], start: int, lap: int, born_at: Cell | None = None
    ) -> list["MovingBody"]:
        """One body for each velocity, in the lap from generation `start`."""
        flocks: dict[Cell, list[Cluster]] = {}
        for cluster in clusters:
            move = tuple(step * lap // cluster.period for step in cluster.displacement)
            flocks.setdefault(move, []).append(cluster)
        return [
            cls(
                frozenset([move, born_at or move]),
                [
                    (_timed([c], start, lap) if any(move) else np.concatenate(c.frames))[:, :-1]
                    for c in flock
                ],
                cache(partial(_timed, flock, start, lap)),
            )
            for move, flock in flocks.items()
        ]


def keep_apart(body: MovingBody, other: MovingBody, reach: int) -> bool:
    """True only if it is certain. A body is compared with its own later copies."""
    steps = np.array([np.subtract(*pair) for pair in product(body.moves, other.moves)])
    steps = steps[steps.any(axis=1)]
    if not len(steps):
        return body is other
    unit = steps[0] // math.gcd(*steps[0].tolist())
    axis = abs(unit).argmax()
    multiples = steps[:, axis] // unit[axis]
    if (steps != multiples[:, None] * unit).any():
        return _are_walled_off(body, other, steps, reach)
    # All offsets lie on one line, so cells can be compared exactly, by their place along it.
    step = unit * math.gcd(*multiples.tolist())
    least = 1 if body is other else 0 if multiples.min() > 0 else None
    if sum(map(len, body.sweeps)) > sum(map(len, other.sweeps)):
        body, other, step = other, body, -step
    ours, theirs = (_distinct(np.concatenate(each.sweeps)) for each in (body, other))
    close = _close_on_line(ours, theirs, step, least, reach)
    if close is None or not close.any():
        return close is not None
    timed = body.timed()
    keys = _keys(timed[:, :-1], ours[close])
    timed = timed[among(keys[0], np.sort(keys[1]))]
    close = _close_on_line(timed, other.timed(), step, least, reach)
    return close is not None and not close.any()


def _close_on_line(
    ours: Coordinates, theirs: Coordinates, step: NDArray[Any], least: int | None, reach: int
) -> NDArray[np.bool_] | None:
    """Which of our cells come near theirs after `least` steps or more; None if there are too many.

    With no `least`, steps back count too. Columns past those of a step must be equal.
    """
    if len(ours) * (2 * reach + 1) ** len(step) > _MOST_SURROUNDING:
        return None
    extra = [0] * (ours.shape[1] - len(step))
    offsets = np.array(
        [[*at, *extra] for at in product(range(-reach, reach + 1), repeat=len(step))]
    )
    around = (ours[:, None] + offsets).reshape(-1, ours.shape[1])
    step, axis = np.array([*step, *extra]), abs(step).argmax()
    our_turn, their_turn = around[:, axis] // step[axis], theirs[:, axis] // step[axis]
    wanted, held = _keys(around - our_turn[:, None] * step, theirs - their_turn[:, None] * step)
    order = np.lexsort((their_turn, held))
    last = order[held[order].searchsorted(wanted, "right") - 1]
    meets = held[last] == wanted
    if least is not None:
        meets &= their_turn[last] - our_turn >= least
    close: NDArray[np.bool_] = meets.reshape(len(ours), -1).any(axis=1)
    return close


def _are_walled_off(body: MovingBody, other: MovingBody, steps: NDArray[Any], reach: int) -> bool:
    """Whether each pair of clusters has a plane between them that no step leads towards."""
    apart = np.zeros((len(body.sweeps), len(other.sweeps)), np.bool_)
    (ours, our_starts), (theirs, their_starts) = (
        (np.concatenate(sweeps), np.cumsum([0, *map(len, sweeps[:-1])]))
        for sweeps in (body.sweeps, other.sweeps)
    )
    for normal in _normals(steps):
        if (steps @ normal >= 0).all():
            rears = np.minimum.reduceat(ours @ normal, our_starts)
            fronts = np.maximum.reduceat(theirs @ normal, their_starts)
            apart |= rears[:, None] > fronts + reach * abs(normal).sum()
    return bool(apart.all())


def _normals(steps: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The axes and the diagonals, and the perpendiculars to each step in each plane of two axes."""
    axes = np.eye(steps.shape[1], dtype=np.int64)
    for i, j in combinations(range(len(axes)), 2):
        slopes = {(1, 0), (0, 1), (1, 1), (1, -1), *map(tuple, steps[:, [i, j]].tolist())}
        for a, b in slopes - {(0, 0)}:
            normal = (b * axes[i] - a * axes[j]) // math.gcd(a, b)
            yield from (normal, -normal)


def _timed(clusters: list[Cluster], start: int, lap: int) -> Timed:
    parts = []
    for cluster in clusters:
        frames = [cluster.at(start + time) for time in range(cluster.period)]
        rows = np.concatenate(frames)
        rows[:, -1] = np.repeat(np.arange(len(frames)), list(map(len, frames)))
        moves = np.outer(np.arange(lap // cluster.period), (*cluster.displacement, cluster.period))
        parts.append((rows + moves[:, None]).reshape(-1, rows.shape[1]))
    return np.concatenate(parts)


def _keys(*tables: Coordinates) -> list[NDArray[Any]]:
    """A number for each row, equal just where rows are."""
    width = 2 * max(max(int(table.max()), -int(table.min())) for table in tables) + 1
    strides = [width**column for column in range(tables[0].shape[1])]
    weights = np.array(strides, np.int64 if strides[-1] * width < 2**62 else object)
    return [table @ weights for table in tables]


def _distinct(rows: Coordinates) -> Coordinates:
    distinct: Coordinates = rows[np.unique(_keys(rows)[0], return_index=True)[1]]
    return distinct
