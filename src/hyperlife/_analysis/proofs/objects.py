"""Splits a repeating cluster into its objects, and gives their codes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import add, mul, sub
from typing import NamedTuple

import numpy as np

from ..._rules import MOORE, VON_NEUMANN, Counts
from ..._space import Cell
from .automaton import Automaton
from .codes import encode

# The cells of each generation, in one order, and last those of the first again, perhaps moved.
# A cell is its coordinates and then its state.
Frames = tuple[tuple[Cell, ...], ...]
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


def _from_first_cell(cells: Sequence[Cell]) -> list[Cell]:
    origin = (*cells[0][:-1], 0)
    return [tuple(map(sub, cell, origin)) for cell in cells]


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

    def join(self, first: int, second: int) -> None:
        self.parents[self.find(first)] = self.find(second)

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
                for node in crowd:
                    groups.join(node, after[key] if key in after else now[key])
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
