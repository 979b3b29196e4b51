"""Proves that a pattern is a gun or a puffer, and so grows for ever.

A *core* is cells that, alone, become in one *lap* of generations themselves again, perhaps moved,
and some ash: their *output*. The regular part of a stream belongs to its core, so the output lies
at the stream's far end. If all other cells are ash, and no core, output or ash can ever come near
another, then each lap adds one more output for ever.

From one lap to the next, a body moves by one of its `moves`. Ash and cores have one. A stream has
two, since each later copy first rode along with the core. So two bodies' offset is always a sum of
differences of their moves, and it is enough that no such sum brings them near during one lap.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, product
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .._cells import Coordinates
from .._cells.algebra import among
from .._cells.base import Keys, distinct_cells, extent_of
from .._space import Cell
from .automaton import Automaton
from .clusters import Ash, CellRows, Cluster, cells_of, clusters_in, foresee, meetings
from .objects import growth_code

# For each cell of each generation of a lap: its coordinates, and then the generation.
Timed = Coordinates

_SHORTEST_WATCH = 32
# The population may repeat its gains this many times in one lap, as when a core flips over.
_MOST_REPEATS = 4
_MOST_CELLS_A_LAP = 2**24
_MOST_CELLS_MATCHED = 2**12
_MOST_SURROUNDING = 2**23  # cells
_WIDEST = 2**40


class CellRunner(Protocol):
    """Runs cells on their own. It takes their rows in any order."""

    def after(self, frame: CellRows, generations: int) -> CellRows: ...

    def film(self, frame: CellRows, generations: int) -> list[CellRows]:
        """This generation and each of the next. There are fewer if the cells explode."""


class GrowthSource(NamedTuple):
    """A gun or puffer, and the objects that it makes in one period."""

    code: str
    period: int
    displacement: Cell
    output: Counter[str]
    growth: Fraction  # cells a generation


class _Core(NamedTuple):
    frames: list[CellRows]
    shift: NDArray[Any]  # in a lap; the state's is 0
    output: list[Cluster]  # their generation 0 is the end of the lap


def prove_growth(
    frame: CellRows, period: int, watch: int, runner: CellRunner, automaton: Automaton
) -> list[GrowthSource] | None:
    """The guns and puffers, given the period of the population's gains. Ash may take `watch`."""
    if not len(frame) or int((frame.max(axis=0) - frame.min(axis=0)).max()) > _WIDEST:
        return None
    corner = frame.min(axis=0)
    corner[-1] = 0
    watch = max(watch, _SHORTEST_WATCH)
    frames = runner.film((frame - corner).astype(np.int64), watch)
    found = list(clusters_in(frames, 0, automaton))
    calm = [cluster for cluster in found if isinstance(cluster, Cluster)]
    restless = sorted((rows for rows in found if not isinstance(rows, Cluster)), key=len)[::-1]
    if not restless or len(frames) <= watch:
        return None

    least = math.lcm(period, *(cluster.period for cluster in calm))
    end, lap, wanted = frames[-1], 0, least
    while wanted * len(end) <= _MOST_CELLS_A_LAP:
        end, lap = runner.after(end, wanted - lap), wanted
        proof = _Lap(frames[-1], end, lap, automaton)
        if not (divided := proof.divide(restless, calm)):
            if lap >= _MOST_REPEATS * least:
                return None
            wanted += least
            continue
        groups, ash = divided
        cores = [core for group in groups if (core := proof.core(*group, watch, runner))]
        if len(cores) < len(groups) or not any(core.output for core in cores):
            return None
        wanted = math.lcm(lap, *(cluster.period for core in cores for cluster in core.output))
        if wanted == lap:
            holds = meetings(ash, watch, automaton.reach)[1] < 0 and proof.goes_on(cores, ash)
            return [s for core in cores for s in proof.sources(core)] if holds else None
    return None


class _Lap:
    """A pattern at generation 0, and its `end` so many generations later."""

    def __init__(
        self, start: CellRows, end: CellRows, generations: int, automaton: Automaton
    ) -> None:
        self.generations, self.automaton, self.end = generations, automaton, end
        self.furthest = generations * automaton.reach // 2
        # Keys rise in reading order, and adding one moves a cell. All that a lap reaches has one.
        sides = [int(side) + 4 * self.furthest + 1 for side in np.ptp(start[:, :-1], axis=0)]
        strides = [256 * math.prod(sides[:axis]) for axis in range(len(sides))]
        narrow = strides[-1] * (sides[-1] + 2 * int(abs(start).max())) < 2**61
        self.strides = np.array([*strides, 1], np.int64 if narrow else object)
        self.end_keys = self.keys(end)

    def keys(self, rows: CellRows) -> NDArray[Any]:
        keys: NDArray[Any] = rows @ self.strides
        return keys

    def divide(
        self, restless: list[CellRows], calm: list[Cluster]
    ) -> tuple[list[tuple[CellRows, NDArray[Any]]], list[Cluster]] | None:
        """The cells and shift of each core, and the ash. Every restless cell must be in a core."""
        active_parts = []  # each core's restless clusters, and its shift
        while restless:
            if (shift := self._shift_of(restless)) is None:
                return None
            recurs = [among(self.keys(rows + shift), self.end_keys).all() for rows in restless]
            active_parts.append(
                ([r for r, is_in in zip(restless, recurs, strict=True) if is_in], shift)
            )
            restless = [r for r, is_in in zip(restless, recurs, strict=True) if not is_in]
        # Each cell that no calm cluster accounts for is taken to be the nearest core's doing.
        gaps = [
            np.min([abs(self.end - rows[len(rows) // 2] - shift).sum(axis=1) for rows in active], 0)
            for active, shift in active_parts
        ]
        makers = np.argmin(gaps, axis=0)
        groups = []
        for number, (active, shift) in enumerate(active_parts):
            joins = self._follow(calm, active, shift, self.end_keys[makers == number])
            members = [cluster.frames[-1] for cluster, j in zip(calm, joins, strict=True) if j]
            calm = [cluster for cluster, j in zip(calm, joins, strict=True) if not j]
            groups.append((np.concatenate(active + members), shift))
        return groups, calm

    def core(
        self, rows: CellRows, shift: NDArray[Any], watch: int, runner: CellRunner
    ) -> _Core | None:
        frames = runner.film(rows, self.generations)
        again = among(self.keys(frames[-1]), self.keys(frames[0] + shift))
        if len(frames) <= self.generations or again.sum() != len(rows):
            return None
        if again.all():
            return _Core(frames, shift, [])
        film = runner.film(output := frames[-1][~again], watch)
        ash = foresee(film, len(film) - 1, self.automaton)
        if isinstance(ash, Ash) and ash.clusters and ash.at(0).same_as(cells_of(output)):
            return _Core(frames, shift, ash.clusters)
        return None

    def goes_on(self, cores: list[_Core], ash: list[Cluster]) -> bool:
        """Whether the parts add up to the lap's end, and keep apart from there on."""
        lap = self.generations
        parts = [core.frames[-1] for core in cores] + [cluster.at(lap) for cluster in ash]
        if not np.array_equal(np.sort(self.keys(np.concatenate(parts))), self.end_keys):
            return False
        settled = MovingBody.of_clusters(ash, lap, lap)
        growing = []
        for core in cores:
            shift = tuple(core.shift[:-1].tolist())
            growing += [MovingBody.of_core(core.frames[:-1], shift)]
            growing += MovingBody.of_clusters(core.output, 0, lap, born_at=shift)
        return all(
            keep_apart(body, other, self.automaton.reach)
            for index, body in enumerate(growing)
            for other in growing[index:] + settled
        )

    def sources(self, core: _Core) -> Iterator[GrowthSource]:
        lap = self.generations
        for frames, output in self._abreast(core):
            made = Counter(part.code for c in output for part in c.piece(self.automaton).objects)
            added = sum(
                np.resize([len(c.at(time)) for time in range(c.period)], lap) for c in output
            )
            sizes = np.array(list(map(len, frames[:-1])))
            populations = np.concatenate([sizes + laps * added for laps in range(3)]).tolist()
            works = frames[0]
            if core.shift.any():  # a trail's ragged end says nothing of the period
                works = works[~among(self.keys(works), self.keys(frames[-1]))]
            common = math.gcd(lap, *core.shift.tolist(), *made.values())
            times = next(
                n
                for n in range(common, 0, -1)
                if common % n == 0
                and among(self.keys(works + core.shift // n), self.keys(frames[lap // n])).all()
            )
            yield GrowthSource(
                growth_code(populations, self.automaton),
                lap // times,
                tuple((core.shift[:-1] // times).tolist()),
                Counter({code: count // times for code, count in made.items()}),
                Fraction(int(np.sum(added)), lap * lap),
            )

    def _abreast(self, core: _Core) -> Iterator[tuple[list[CellRows], list[Cluster]]]:
        """The frames and output of each puffer that keeps to a lane of its own."""
        across = np.array([core.shift[1], -core.shift[0], 0]) if len(core.shift) == 3 else None
        ends: NDArray[Any] = np.empty(0)
        if across is not None and across.any():
            across //= math.gcd(*across.tolist())
            lanes = np.concatenate(core.frames) @ across
            lanes = np.flatnonzero(np.bincount(lanes - lanes.min())) + lanes.min()
            ends = lanes[:-1][np.diff(lanes) > self.automaton.reach * abs(across).sum()]
        if not len(ends):
            yield from [(core.frames, core.output)] * bool(core.output)
            return
        for lane in range(len(ends) + 1):
            if output := [c for c in core.output if ends.searchsorted(c.at(0)[0] @ across) == lane]:
                yield [f[ends.searchsorted(f @ across) == lane] for f in core.frames], output

    def _shift_of(self, restless: list[CellRows]) -> NDArray[Any] | None:
        """The shift at which the first cluster recurs, and with it the most cells of the others."""
        first = restless[0]
        shifts = self.end - first[0]
        shifts = shifts[(shifts[:, -1] == 0) & (abs(shifts).max(axis=1) <= self.furthest)]
        keys = self.keys(first)
        for key in keys[:: -max(1, len(keys) // 12)]:
            shifts = shifts[among(self.keys(shifts) + key, self.end_keys)]
        everyone = self.keys(np.concatenate(restless))
        everyone = everyone[:: 1 + len(everyone) // _MOST_CELLS_MATCHED]
        fitting = [
            (among(everyone + move, self.end_keys).sum(), -abs(shift).sum(), shift.tolist())
            for shift, move in zip(shifts, self.keys(shifts), strict=True)
            if among(keys + move, self.end_keys).all()
        ]
        return np.array(max(fitting)[-1]) if fitting else None

    def _follow(
        self, calm: list[Cluster], active: list[CellRows], shift: NDArray[Any], near: NDArray[Any]
    ) -> list[bool]:
        """Which clusters recur at the shift, made by the active cells or left by others that do."""
        if not calm:
            return []
        sizes = np.array([len(cluster.frames[-1]) for cluster in calm])
        owners, firsts = np.repeat(np.arange(len(calm)), sizes), sizes.cumsum() - sizes
        images = self.keys(np.concatenate([cluster.frames[-1] for cluster in calm]) + shift)
        futures = self.keys(np.concatenate([cluster.at(self.generations) for cluster in calm]))
        lasts = np.logical_and.reduceat(among(futures, self.end_keys), firsts)
        order = futures.argsort()
        found = order[np.minimum(futures[order].searchsorted(images), len(order) - 1)]
        givers = owners[found]
        is_inherited = (futures[found] == images) & lasts[givers]
        is_there = is_inherited | among(images, near)
        is_made = among(futures, np.sort(self.keys(np.concatenate(active) + shift)))
        is_ship = np.array([any(cluster.displacement) for cluster in calm])
        joins = np.ones(len(calm), np.bool_)
        while True:
            # A trail may end in a remnant, whose image is only a part of what stays put there.
            is_image = is_made.copy()
            is_image[found[is_inherited & joins[owners]]] = True
            gives = joins & (is_ship | np.logical_and.reduceat(is_image, firsts))
            lost = joins[owners] & (~is_there | is_inherited & ~gives[givers])
            if not lost.any():
                return list(joins)
            joins[owners[lost]] = False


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
        return cls(frozenset([shift]), [distinct_cells(timed[:, :-1])[0]], lambda: timed)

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
    ours, theirs = (distinct_cells(np.concatenate(each.sweeps))[0] for each in (body, other))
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
    return list(map(Keys(extent_of(np.concatenate(tables))).encode, tables))
