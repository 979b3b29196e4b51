"""Proves from a few generations that a pattern has settled.

Cells that are out of reach have no neighbour in common, so clusters that kept that far apart each
lived alone. If each repeated, and their paths never cross, they will do so for ever.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._base.lazy import cached_property
from .._cells import Cells, Coordinates, from_listed
from .._cells.base import translated
from .._cells.pieces import labels_of
from .._cells.tables import distinct_values
from .._space import Cell
from .automaton import Automaton
from .objects import Piece, objects_of

# One generation: a row for each cell in reading order, with its coordinates and then its state.
CellRows = Coordinates

_FOR_EVER = 2**62


def frame_of(cells: Cells) -> CellRows:
    return np.column_stack((cells.coordinates(), cells.listed_states()))


def cells_of(frame: CellRows) -> Cells:
    """The rows may be in any order."""
    return from_listed(frame[:, :-1], frame[:, -1])


@dataclass(frozen=True, eq=False)
class Cluster:
    """One period of cells that repeat. The last frame is the first again, at `generation`."""

    frames: list[CellRows]
    generation: int

    @property
    def period(self) -> int:
        return len(self.frames) - 1

    @cached_property
    def displacement(self) -> Cell:
        return tuple((self.frames[-1][0] - self.frames[0][0]).tolist()[:-1])

    def at(self, generation: int) -> CellRows:
        """Where the cells are, or would have been had the cluster always existed."""
        laps, phase = divmod(generation - self.generation, self.period)
        return translated(self.frames[phase], (*((laps + 1) * d for d in self.displacement), 0))

    def from_least_phase(self) -> "Cluster":
        """Begun at one phase, whenever it was seen, so that it is split and named only once."""
        fewest = min(map(len, self.frames))
        _, phase = min(
            ((frame - frame[0]).tolist(), phase)
            for phase, frame in enumerate(self.frames[:-1])
            if len(frame) == fewest
        )
        later = [translated(frame, (*self.displacement, 0)) for frame in self.frames[1 : phase + 1]]
        return Cluster(self.frames[phase:] + later, self.generation + phase)

    def piece(self, automaton: Automaton) -> Piece:
        origin = self.frames[0][0].copy()
        origin[-1] = 0
        shape = tuple(tuple(map(tuple, (frame - origin).tolist())) for frame in self.frames)
        return Piece(
            objects_of(shape, automaton), origin.tolist()[:-1], self.generation - self.period
        )


@dataclass(frozen=True)
class Ash:
    clusters: list[Cluster]
    # From this generation on, the clusters keep apart.
    apart_from: int

    def at(self, generation: int) -> Cells:
        return cells_of(np.concatenate([cluster.at(generation) for cluster in self.clusters]))


def foresee(frames: Sequence[CellRows], generation: int, automaton: Automaton) -> Ash | int:
    """The ash, if these consecutive frames, the last at `generation`, show that it is final.

    Or else, for how many generations the clusters will surely go on as they are.
    """
    clusters = []
    for cluster in clusters_in(frames, generation, automaton):
        if not isinstance(cluster, Cluster):
            return 0
        clusters.append(cluster)
    soonest, latest = meetings(clusters, len(frames) - 1, automaton.reach)
    return Ash(clusters, generation + latest + 1) if latest < 0 else soonest


def clusters_in(
    frames: Sequence[CellRows], generation: int, automaton: Automaton
) -> Iterator[Cluster | CellRows]:
    """Each cluster that lives at the end. One that was not seen to repeat is its last frame."""
    rows = np.concatenate(frames)
    labels = labels_of(rows[:, :-1], automaton.reach)
    places = labels * len(frames) + np.repeat(np.arange(len(frames)), list(map(len, frames)))
    order = places.argsort(kind="stable")
    rows, places = rows[order], places[order]
    living = distinct_values(labels[len(rows) - len(frames[-1]) :])
    for cuts in places.searchsorted(
        living[:, None] * len(frames) + np.arange(len(frames) + 1)
    ).tolist():
        last = rows[cuts[-2] : cuts[-1]]
        for start in range(
            len(frames) - 1 - automaton.background_period, -1, -automaton.background_period
        ):
            if cuts[start + 1] - cuts[start] == len(last):
                moves = last - rows[cuts[start] : cuts[start + 1]]
                if not moves[0, -1] and (moves == moves[0]).all():
                    yield Cluster([rows[a:b] for a, b in pairwise(cuts[start:])], generation)
                    break
        else:
            yield last


def meetings(clusters: list[Cluster], watched: int, reach: int) -> tuple[int, int]:
    """In how many generations two clusters may next come near, and last: negative if past."""
    coming, latest = [], -_FOR_EVER
    if not any(any(cluster.displacement) for cluster in clusters):
        return 0, latest
    # A box that glides at the cluster's own velocity, and always holds it.
    periods = np.array([cluster.period for cluster in clusters])
    moves = np.array([cluster.displacement for cluster in clusters])
    cells = [np.concatenate(cluster.frames)[:, :-1] for cluster in clusters]
    lows = np.array([rows.min(axis=0) for rows in cells]) + np.minimum(moves, 0)
    highs = np.array([rows.max(axis=0) for rows in cells]) + np.maximum(moves, 0)
    if max(-int(lows.min()), int(highs.max())) * int(periods.max()) ** 2 > _FOR_EVER // 4:
        lows, highs = lows.astype(object), highs.astype(object)
    for ship in np.flatnonzero(moves.any(axis=1)):
        # On each axis they are near at time t while least <= rate * t <= most.
        scale = (periods * periods[ship])[:, None]
        rate = moves[ship] * periods[:, None] - moves * periods[ship]
        least = (lows - highs[ship] - reach) * scale
        most = (highs - lows[ship] + reach) * scale
        least, most = np.where(rate < 0, -most, least), np.where(rate < 0, -least, most)
        never = ((rate == 0) & ((least > 0) | (most < 0))).any(axis=1)
        abreast = ~rate.any(axis=1)
        # Ships that fly abreast have been seen in every phase that they will ever share.
        never |= abreast & (np.lcm(periods, periods[ship]) <= watched)
        if (abreast & ~never).any():
            return 0, _FOR_EVER
        pace = np.maximum(abs(rate), 1)
        beyond = max(-least.min(), most.max(), 0) + 1
        first = np.where(rate == 0, -beyond, -(-least // pace)).max(axis=1)
        last = np.where(rate == 0, beyond, most // pace).min(axis=1)
        meet = ~never & (first <= last)
        coming += first[meet & (last >= 0)].tolist()
        latest = max([latest, *last[meet].tolist()])
    return max(0, min(coming, default=0)), latest
