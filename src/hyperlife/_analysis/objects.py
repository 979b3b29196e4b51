"""Splits a repeating cluster into its objects, and gives their codes.

`_formats.plain.apgcode` has the notation of codes, and reads them.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import add, mul, sub
from typing import NamedTuple

import numpy as np

from .._formats.plain.apgcode import DIGITS, LONGEST_GAP, STRIP, layer_values
from .._rules import MOORE, VON_NEUMANN, Counts
from .._space import Cell
from .automaton import Automaton

# Here a cell is its coordinates and then its state.
CellTuples = tuple[Cell, ...]
# The cells of each generation, in one order, and last those of the first again, perhaps moved.
Frames = tuple[CellTuples, ...]
# A dead cell that several islands touch: each of them, and its share of what the cell sees.
Contest = tuple[tuple[int, int], ...]

# Past this many ways of joining islands, each further choice takes its first option.
_MOST_TRIES = 256


class Object(NamedTuple):
    code: str
    period: int
    displacement: Cell
    frames: Frames
    spelled: list[int]  # the frames that the code shows, turned


class Piece(NamedTuple):
    """Objects whose cells count from `origin`, and whose first frames are at `generation`."""

    objects: tuple[Object, ...]
    origin: Sequence[int]
    generation: int

    def cells(self, part: Object, generation: int) -> list[Cell]:
        laps, phase = divmod(generation - self.generation, part.period)
        shift = (
            *(at + laps * by for at, by in zip(self.origin, part.displacement, strict=True)),
            0,
        )
        return [tuple(map(add, cell, shift)) for cell in part.frames[phase]]


@lru_cache(maxsize=2**13)
def objects_of(frames: Frames, automaton: Automaton) -> tuple[Object, ...]:
    """The most parts into which a cluster splits."""
    if automaton.background_period > 1 or automaton.transition.neighbourhood.range > 1:
        return (object_of(frames, automaton),)
    islands, contests = _islands(frames, automaton)
    partitions = list(_partitions(len(islands), contests, _birth_test(automaton)))
    most = max(map(len, partitions))
    splits = (
        sorted(
            object_of(_joined(islands[index] for index in part), automaton) for part in partition
        )
        for partition in partitions
        if len(partition) == most
    )
    return tuple(min(splits, key=lambda parts: [part.code for part in parts]))


def object_of(frames: Frames, automaton: Automaton) -> Object:
    first = _from_first_cell(frames[0])
    period = next(
        period
        for period in range(automaton.background_period, len(frames), automaton.background_period)
        if len(frames[period]) == len(first) and _from_first_cell(frames[period]) == first
    )
    displacement = tuple(map(sub, frames[period][0], frames[0][0]))[:-1]
    code, spelled = encode(frames[:period], automaton, moves=any(displacement))
    return Object(code, period, displacement, frames[: period + 1], spelled)


def _from_first_cell(cells: Sequence[Cell]) -> CellTuples:
    origin = (*cells[0][:-1], 0) if cells else ()
    return tuple(tuple(map(sub, cell, origin)) for cell in cells)


def _joined(islands: Iterable[Frames]) -> Frames:
    return tuple(
        tuple(sorted(cell for cells in frame for cell in cells))
        for frame in zip(*islands, strict=True)
    )


class _Groups:
    """Disjoint sets of the numbers below a count."""

    def __init__(self, parents: Iterable[int]) -> None:
        self.parents = list(parents)

    def find(self, member: int) -> int:
        parents = self.parents
        while parents[member] != member:
            parents[member] = parents[parents[member]]
            member = parents[member]
        return member

    def join(self, *members: int) -> None:
        """The last one's set takes in the others."""
        parents, root = self.parents, self.find(members[-1])
        for member in members:
            if parents[member] != root:
                parents[self.find(member)] = root

    def members(self) -> list[list[int]]:
        groups: dict[int, list[int]] = {}
        for member in range(len(self.parents)):
            groups.setdefault(self.find(member), []).append(member)
        return list(groups.values())


def _counts_alike(automaton: Automaton) -> bool:
    """Whether a share is a count. If not, it is a byte for each neighbour's state."""
    return isinstance(automaton.transition, Counts) and automaton.transition.neighbourhood in (
        MOORE,
        VON_NEUMANN,
    )


@lru_cache(maxsize=16)
def _birth_test(automaton: Automaton) -> Callable[[int], bool]:
    """Whether a dead cell that sees so much comes alive."""
    if isinstance(automaton.transition, Counts) and _counts_alike(automaton):
        return automaton.transition.birth.__contains__
    offsets = automaton.transition.neighbourhood.offsets(automaton.dimensions)

    @lru_cache(maxsize=2**12)
    def gives_birth(seen: int) -> bool:
        block = np.zeros((3,) * automaton.dimensions, np.uint8)
        for offset, state in zip(offsets, seen.to_bytes(len(offsets), "little"), strict=True):
            block[tuple(1 + step for step in offset[::-1])] = state
        return bool(automaton.transition.apply(block, automaton.dimensions).item())

    return gives_birth


def _islands(frames: Frames, automaton: Automaton) -> tuple[list[Frames], list[Contest]]:
    """Cells joined to their neighbours and their parents. Islands can only prevent births."""
    nodes = [(time, cell) for time, frame in enumerate(frames) for cell in frame]
    counts = _counts_alike(automaton)
    strides, stride = [], 1
    for axis in zip(*(cell[:-1] for _, cell in nodes), strict=True):
        # Where cells only count, an axis on which all agree adds no contest that their layer lacks.
        span = max(axis) - min(axis)
        strides.append(stride if span or not counts else 0)
        stride *= span + 3 if strides[-1] else 1
    used = list(filter(None, strides))
    offsets = automaton.transition.neighbourhood.offsets(len(used)) if used else ()
    # From a cell to each that sees it, and last to itself.
    block = [-sum(map(mul, offset, used)) for offset in offsets] + [0]
    live: list[dict[int, int]] = [{} for _ in frames]
    for node, (time, cell) in enumerate(nodes):
        live[time][sum(map(mul, cell, strides))] = node

    groups = _Groups(range(len(nodes)))
    for first, again in zip(live[0].values(), live[-1].values(), strict=True):
        groups.join(first, again)
    crowds = []
    for now, after in pairwise(live):
        neighbours: dict[int, list[int]] = {}
        for key, node in now.items():
            for offset in block:
                neighbours.setdefault(key + offset, []).append(node)
        for key, crowd in neighbours.items():
            if key in after or key in now:
                groups.join(after[key] if key in after else now[key], *crowd)
            elif len(crowd) > 1:
                crowds.append((key, crowd))

    members = groups.members()
    if len(members) == 1:
        return [frames], []
    island_of = {node: index for index, island in enumerate(members) for node in island}
    cells: list[list[list[Cell]]] = [[[] for _ in frames] for _ in members]
    for node, (time, cell) in enumerate(nodes):
        cells[island_of[node]][time].append(cell)
    contests = set()
    for key, crowd in crowds:
        if len(shares := dict.fromkeys(map(island_of.__getitem__, crowd), 0)) > 1:
            for node in crowd:
                cell = nodes[node][1]
                byte = 0 if counts else block.index(key - sum(map(mul, cell, strides)))
                shares[island_of[node]] += cell[-1] == 1 if counts else cell[-1] << 8 * byte
            contests.add(tuple(sorted(shares.items())))
    islands = [tuple(map(tuple, island)) for island in cells]
    return islands, sorted(contests)


def _partitions(
    count: int, contests: list[Contest], gives_birth: Callable[[int], bool]
) -> Iterator[list[list[int]]]:
    """Ways to join islands so that no part would, alone, give birth at a contested cell."""
    waiting = [_Groups(range(count))]
    tries = 0
    while waiting:
        groups = waiting.pop()
        while failures := list(_failures(groups, contests, gives_birth)):
            forced = [failure for failure in failures if len(failure[1]) == 1]
            for part, (other,) in forced:
                groups.join(part, other)
            if not forced:
                part, (first, *others) = failures[0]
                for other in others if tries < _MOST_TRIES else ():
                    waiting.append(_Groups(groups.parents))
                    waiting[-1].join(part, other)
                    tries += 1
                groups.join(part, first)
        yield groups.members()


def _failures(
    groups: _Groups, contests: list[Contest], gives_birth: Callable[[int], bool]
) -> Iterator[tuple[int, list[int]]]:
    """Each part that would give birth alone, and the others that it needs one of."""
    for contest in contests:
        shares: Counter[int] = Counter()
        for island, share in contest:
            shares[groups.find(island)] += share
        for part, share in shares.items():
            if gives_birth(share):
                yield part, [other for other in shares if other != part]


def encode(
    phases: Sequence[Sequence[Cell]], automaton: Automaton, *, moves: bool
) -> tuple[str, list[int]]:
    """The code of an object, given each phase of its least period, and those that it spells."""
    if moves or len(phases) > 1:
        prefix = f"x{'q' if moves else 'p'}{len(phases)}"
    else:
        prefix = f"xs{len(phases[0])}"
    shown = phases[:: automaton.background_period]
    bodies = [_body(_from_first_cell(phase), automaton) for phase in shown]
    body = min(bodies, key=_shortlex)
    spelled = [
        index * automaton.background_period for index, other in enumerate(bodies) if other == body
    ]
    return f"{prefix}{_dimension_mark(automaton)}_{body}", spelled


@lru_cache(maxsize=2**8)  # many clusters hold the same few objects
def _body(cells: CellTuples, automaton: Automaton) -> str:
    """The least spelling of one phase, among the orientations that the rule cannot tell apart."""
    if not cells:
        return "0"
    values = layer_values(automaton.transition)
    return min((_layers(view, values) for view in _views(cells, automaton)), key=_shortlex)


def growth_code(populations: Sequence[int], automaton: Automaton) -> str:
    """apgsearch's code for linear growth, from three periods of the population."""
    import hashlib  # few patterns grow

    third = len(populations) // 3

    def gains(lag: int) -> list[int]:
        return [b - a for a, b in zip(populations, populations[lag:], strict=False)]

    def repeats(series: list[int], lag: int) -> bool:
        return series[lag:] == series[:-lag]

    divisors = [lag for lag in range(1, third + 1) if third % lag == 0]
    period = next(lag for lag in divisors if repeats(gains(lag), lag))
    debris_period = next(lag for lag in divisors if repeats(gains(period), lag))
    total, squares, cubes = (sum(g**k for g in gains(debris_period)[:period]) for k in (1, 2, 3))
    digest = hashlib.md5(f"{squares}#{cubes}".encode(), usedforsecurity=False).hexdigest()
    return f"yl{period}{_dimension_mark(automaton)}_{debris_period}_{total}_{digest}"


def commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], len(item[0]), item[0])))


def _shortlex(text: str) -> tuple[int, str]:
    return len(text), text


def _dimension_mark(automaton: Automaton) -> str:
    return "" if automaton.dimensions == 2 else f"d{automaton.dimensions}"


def _views(cells: Collection[Cell], automaton: Automaton) -> Iterator[Iterable[Cell]]:
    """Each orientation, with its corner at 0."""
    if automaton.turns is None:
        yield from _upright(cells)
        return
    states = [cell[-1] for cell in cells]
    rows = {row for turn in automaton.turns for row in turn}
    axes = {row: _both_ways([sum(map(mul, row, cell)) for cell in cells])[0] for row in rows}
    for turn in automaton.turns:
        flat = [[0] * len(states)] * (len(turn) == 1)  # a line is written as one row
        yield zip(*map(axes.__getitem__, turn), *flat, states, strict=True)


def _both_ways(values: Sequence[int]) -> tuple[list[int], list[int]]:
    """Coordinates counted from their low end, and from their high end."""
    low, high = min(values), max(values)
    return [value - low for value in values], [high - value for value in values]


def _upright(cells: Collection[Cell]) -> Iterator[CellTuples]:
    """One orientation of the shape, less its flat axes, with each way that its states can lie.

    Axes are chosen in turn, x first: the longest, in the direction that makes the sorted list of
    the cells' coordinates so far least. All ties go on, and those that look alike become one, so
    the 2^d d! orientations are never listed.
    """
    *axes, states = zip(*cells, strict=True)
    axes = [axis for axis in axes if min(axis) < max(axis)]
    views = {tuple(sorted(zip(*(_both_ways(axis)[0] for axis in axes), states, strict=True)))}
    for chosen in range(len(axes)):
        ranked: dict[tuple[int, CellTuples], set[CellTuples]] = {}
        for view in views:
            columns = list(zip(*view, strict=True))
            for pick in range(chosen, len(axes)):
                rest = columns[chosen:pick] + columns[pick + 1 :]
                for column in _both_ways(columns[pick]):
                    turned = tuple(sorted(zip(*columns[:chosen], column, *rest, strict=True)))
                    rank = -max(column), tuple(cell[: chosen + 1] for cell in turned)
                    ranked.setdefault(rank, set()).add(turned)
        views = ranked[min(ranked)]
    padding = (0,) * (2 - len(axes))
    for view in views:
        yield tuple(cell[:-1] + padding + cell[-1:] for cell in view)


def _layers(view: Iterable[Cell], values: Sequence[int]) -> str:
    cells = list(view)
    if len(values) == 2:
        return _slices(cells)
    bits = max(values[cell[-1]] for cell in cells).bit_length()
    return "_".join(_slices([c for c in cells if values[c[-1]] >> bit & 1]) for bit in range(bits))


def _slices(cells: Sequence[Cell]) -> str:
    if not cells:
        return "0"
    if len(cells[0]) == 3:
        return _plane(cells)
    slices: list[list[Cell]] = [[] for _ in range(1 + max(cell[-2] for cell in cells))]
    for cell in cells:
        slices[cell[-2]].append(cell[:-2] + cell[-1:])
    return ("-" * (len(cells[0]) - 3)).join(map(_slices, slices))


def _plane(cells: Iterable[Cell]) -> str:
    columns: dict[tuple[int, int], int] = {}
    for x, y, _ in cells:
        place = y // STRIP, x
        columns[place] = columns.get(place, 0) | 1 << y % STRIP
    text = []
    at_strip = at_x = 0
    for (strip, x), bits in sorted(columns.items()):
        if strip > at_strip:
            text.append("z" * (strip - at_strip))
            at_strip, at_x = strip, 0
        if x > at_x:
            text.append(_gap(x - at_x))
        text.append(DIGITS[bits])
        at_x = x + 1
    return "".join(text)


def _gap(columns: int) -> str:
    full, rest = divmod(columns, LONGEST_GAP)
    return "yz" * full + (("", "0", "w", "x")[rest] if rest < 4 else "y" + DIGITS[rest - 4])
