"""Proves from a few generations that a pattern has settled.

Cells three or more apart have no neighbour in common, so clusters that kept that far apart each
lived alone. If each repeated, and their paths never cross, they will do so for ever.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._cells import CellList, Coordinates
from ..._cells.base import translated
from ..._space import Cell
from .objects import Frames

Indices = NDArray[np.intp]

_REACH = 2
_FOR_EVER = 2**62


@dataclass(frozen=True)
class Cluster:
    """One period of cells that repeat. The last frame is the first again, at `generation`."""

    frames: list[Coordinates]
    generation: int

    @property
    def period(self) -> int:
        return len(self.frames) - 1

    @property
    def displacement(self) -> Cell:
        return tuple((self.frames[-1][0] - self.frames[0][0]).tolist())

    def at(self, generation: int) -> Coordinates:
        """Where the cells are, or would have been had the cluster always existed."""
        laps, phase = divmod(generation - self.generation, self.period)
        return translated(self.frames[phase], tuple((laps + 1) * d for d in self.displacement))

    def shape(self) -> Frames:
        """The frames, wherever the cluster lies."""
        origin = self.frames[0][0]
        return tuple(tuple(map(tuple, (frame - origin).tolist())) for frame in self.frames)


@dataclass(frozen=True)
class Ash:
    clusters: list[Cluster]
    # From this generation on, the clusters keep apart.
    apart_from: int

    def at(self, generation: int) -> CellList:
        return CellList.of(np.concatenate([cluster.at(generation) for cluster in self.clusters]))


def prove(frames: Sequence[Coordinates], generation: int) -> Ash | None:
    """The ash, if these consecutive frames, the last at `generation`, show that it is final."""
    rows = np.concatenate(frames)
    labels = _labels(rows)
    places = labels * len(frames) + np.repeat(np.arange(len(frames)), list(map(len, frames)))
    order = places.argsort(kind="stable")
    rows, places = rows[order], places[order]
    clusters = []
    for label in np.unique(labels[len(rows) - len(frames[-1]) :]):
        cuts = places.searchsorted(label * len(frames) + np.arange(len(frames) + 1))
        sizes = np.diff(cuts)
        last = rows[cuts[-2] : cuts[-1]]
        for start in np.flatnonzero(sizes[:-1] == sizes[-1])[::-1]:
            moves = last - rows[cuts[start] : cuts[start + 1]]
            if (moves == moves[0]).all():
                clusters.append(Cluster([rows[a:b] for a, b in pairwise(cuts[start:])], generation))
                break
        else:
            return None
    meeting = _last_meeting(clusters, len(frames) - 1)
    return Ash(clusters, generation + meeting + 1) if meeting < 0 else None


def _last_meeting(clusters: list[Cluster], watched: int) -> int:
    """How many generations from now two clusters may last come near: negative if in the past."""
    latest = -_FOR_EVER
    if not any(any(cluster.displacement) for cluster in clusters):
        return latest
    # A box that glides at the cluster's own velocity, and always holds it.
    periods = np.array([cluster.period for cluster in clusters])
    moves = np.array([cluster.displacement for cluster in clusters])
    cells = [np.concatenate(cluster.frames) for cluster in clusters]
    lows = np.array([rows.min(axis=0) for rows in cells]) + np.minimum(moves, 0)
    highs = np.array([rows.max(axis=0) for rows in cells]) + np.maximum(moves, 0)
    if max(-int(lows.min()), int(highs.max())) * int(periods.max()) ** 2 > _FOR_EVER // 4:
        lows, highs = lows.astype(object), highs.astype(object)
    for ship in np.flatnonzero(moves.any(axis=1)):
        # On each axis they are near at time t while least <= rate * t <= most.
        scale = (periods * periods[ship])[:, None]
        rate = moves[ship] * periods[:, None] - moves * periods[ship]
        least = (lows - highs[ship] - _REACH) * scale
        most = (highs - lows[ship] + _REACH) * scale
        least, most = np.where(rate < 0, -most, least), np.where(rate < 0, -least, most)
        never = ((rate == 0) & ((least > 0) | (most < 0))).any(axis=1)
        abreast = ~rate.any(axis=1)
        # Ships that fly abreast have been seen in every phase that they will ever share.
        never |= abreast & (np.lcm(periods, periods[ship]) <= watched)
        if (abreast & ~never).any():
            return _FOR_EVER
        pace = np.maximum(abs(rate), 1)
        beyond = max(-least.min(), most.max(), 0) + 1
        first = np.where(rate == 0, -beyond, -(-least // pace)).max(axis=1)
        last = np.where(rate == 0, beyond, most // pace).min(axis=1)
        latest = max([latest, *last[~never & (first <= last)].tolist()])
    return latest


def _labels(rows: Coordinates) -> Indices:
    """A number for each cell, shared by all that a chain of short hops leads to."""
    places, firsts, seconds = _near_pairs(rows)
    labels = np.arange(places.max(initial=0) + 1)
    while len(firsts):
        np.minimum.at(labels, np.maximum(firsts, seconds), np.minimum(firsts, seconds))
        while not np.array_equal(jumped := labels[labels], labels):
            labels = jumped
        firsts, seconds = labels[firsts], labels[seconds]
        differ = firsts != seconds
        firsts, seconds = firsts[differ], seconds[differ]
    found: Indices = labels[places]
    return found


def _near_pairs(rows: Coordinates) -> tuple[Indices, Indices, Indices]:
    """A number for each distinct cell, and the pairs of those within reach.

    Pairs that are near on the axes so far are refined one axis at a time, so the work follows the
    pairs that exist, not the 5^d that might.
    """
    places = np.zeros(len(rows), np.intp)
    firsts = seconds = np.zeros(1, np.intp)
    for column in rows.T:
        values, ranks = np.unique(column, return_inverse=True)
        if len(values) < 2:
            continue
        # Closing the wide gaps keeps the numbers small, however far apart the cells lie.
        closed = np.cumsum([_REACH, *np.minimum(np.diff(values), _REACH + 1).tolist()])
        width = closed[-1] + _REACH + 1
        keys, places = np.unique(places * width + closed[ranks], return_inverse=True)
        pairs, children = _spans(keys, firsts * width, firsts * width + width)
        wanted = seconds[pairs] * width + keys[children] % width
        owners, seconds = _spans(keys, wanted - _REACH, wanted + _REACH + 1)
        firsts = children[owners]
        firsts, seconds = firsts[firsts <= seconds], seconds[firsts <= seconds]
    return places, firsts, seconds


def _spans(keys: NDArray[Any], starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """For every key within each range: the range's index, and the key's."""
    first = keys.searchsorted(starts)
    counts = keys.searchsorted(stops) - first
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (first - (counts.cumsum() - counts))[owners]
