"""Splits a repeating cluster into its objects, and gives their codes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import mul, sub

from ..._formats.text import apgcode
from ..._rules import Rule
from ..._space import Cell

# The cells of each generation, in one order, and last those of the first again, perhaps moved.
Frames = tuple[tuple[Cell, ...], ...]
# A dead cell that several islands touch: each of them, and how many neighbours it gives.
Contest = tuple[tuple[int, int], ...]

# Past this many ways of joining islands, each further choice takes its first option.
_MOST_TRIES = 256


@lru_cache(maxsize=2**13)
def object_codes(frames: Frames, rule: Rule) -> tuple[str, ...]:
    """The codes of the most parts into which a cluster splits."""
    islands, contests = _islands(frames)
    partitions = list(_partitions(len(islands), contests, rule))
    most = max(map(len, partitions))
    return min(
        tuple(sorted(code_of(_joined(islands[index] for index in part)) for part in partition))
        for partition in partitions
        if len(partition) == most
    )


def code_of(frames: Frames) -> str:
    frames = least_period(frames)
    return apgcode.encode(frames[:-1], len(frames[0][0]), moves=frames[0] != frames[-1])


def least_period(frames: Frames) -> Frames:
    """The frames up to the first that is a translation of the first."""
    first = _from_first_cell(frames[0])
    return next(
        frames[: period + 1]
        for period in range(1, len(frames))
        if len(frames[period]) == len(first) and _from_first_cell(frames[period]) == first
    )


def _from_first_cell(cells: Sequence[Cell]) -> list[Cell]:
    return [tuple(map(sub, cell, cells[0])) for cell in cells]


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


def _islands(frames: Frames) -> tuple[list[Frames], list[Contest]]:
    """Cells joined to their neighbours and their parents. Islands can only prevent births."""
    nodes = [(time, cell) for time, frame in enumerate(frames) for cell in frame]
    # An axis on which all cells agree adds no contest that the cells' own layer lacks.
    strides, block, stride = [], [0], 1
    for axis in zip(*(cell for _, cell in nodes), strict=True):
        strides.append(stride)
        if span := max(axis) - min(axis):
            block = [offset + step for offset in block for step in (-stride, 0, stride)]
            stride *= span + 3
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
                crowds.append(crowd)

    members = groups.members()
    if len(members) == 1:
        return [frames], []
    island_of = {node: index for index, island in enumerate(members) for node in island}
    cells: list[list[list[Cell]]] = [[[] for _ in frames] for _ in members]
    for node, (time, cell) in enumerate(nodes):
        cells[island_of[node]][time].append(cell)
    contests = {tuple(sorted(Counter(map(island_of.__getitem__, c)).items())) for c in crowds}
    islands = [tuple(map(tuple, island)) for island in cells]
    return islands, sorted(contest for contest in contests if len(contest) > 1)


def _partitions(count: int, contests: list[Contest], rule: Rule) -> Iterator[list[list[int]]]:
    """Ways to join islands so that no part would, alone, give birth at a contested cell."""
    waiting = [_Groups(range(count))]
    tries = 0
    while waiting:
        groups = waiting.pop()
        while failures := list(_failures(groups, contests, rule)):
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
    groups: _Groups, contests: list[Contest], rule: Rule
) -> Iterator[tuple[int, list[int]]]:
    """Each part that would give birth alone, and the others that it needs one of."""
    for contest in contests:
        counts: Counter[int] = Counter()
        for island, neighbours in contest:
            counts[groups.find(island)] += neighbours
        for part, neighbours in counts.items():
            if neighbours in rule.birth:
                yield part, [other for other in counts if other != part]
