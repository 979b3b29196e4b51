"""One cell's neighbour count, and what the rule makes of it."""

from collections import Counter
from itertools import groupby, product

import numpy as np

from ..._base.text import brief
from ..._rules import Rule
from ..._space import Cell, axis_name, lengths
from ..._universe import Universe

MOST_DIMENSIONS = 10


def describe(universe: Universe, cell: Cell) -> dict[str, str]:
    is_alive = cell in universe.pattern
    place = ", ".join(f"{axis_name(axis)}={brief(at)}" for axis, at in enumerate(cell[:10]))
    state = "Alive" if is_alive else "Dead"
    if universe.dimensions > MOST_DIMENSIONS:
        reason = f"Neighbours are counted in up to {MOST_DIMENSIONS} dimensions."
        return {"place": f"{place}, …", "count": state, "fate": "", "reason": reason}
    count = _block_sum(universe, cell) - is_alive
    noun = "neighbour" if count == 1 else "neighbours"
    fate, reason = _fate(universe.rule, is_alive, count)
    return {
        "place": place,
        "count": f"{state}, with {count:,} live {noun} of {3**universe.dimensions - 1:,}",
        "fate": fate,
        "reason": reason,
    }


def _block_sum(universe: Universe, cell: Cell) -> int:
    """The live cells among the 3^d around a cell, itself included."""
    wraps = universe.size if universe.edges == "wrap" else None
    axes = [_runs(at, wraps[axis] if wraps else None) for axis, at in enumerate(cell)]
    cells = universe.pattern._cells
    total = 0
    for runs in product(*axes):
        box = tuple(run for run, _ in runs)
        counts = cells.window(box).reshape(lengths(box)[::-1]).astype(np.int64)
        for _, weights in runs:
            counts = counts @ np.array(weights)
        total += int(counts)
    return total


def _runs(at: int, wrap: int | None) -> list[tuple[range, list[int]]]:
    """The stretches of an axis next to `at`, and how often each of their cells counts."""
    times = Counter(near % wrap if wrap else near for near in (at - 1, at, at + 1))
    runs = []
    for _, group in groupby(enumerate(sorted(times)), lambda pair: pair[1] - pair[0]):
        run = [near for _, near in group]
        runs.append((range(run[0], run[-1] + 1), [times[near] for near in run]))
    return runs


def _fate(rule: Rule, is_alive: bool, count: int) -> tuple[str, str]:
    birth_name, survival_name = str(rule).split("/")
    if is_alive:
        needs = _in_words(rule.survival)
        reason = f"a live cell survives with {needs}" if needs else "no cell survives"
        return "Survives" if count in rule.survival else "Dies", f"{survival_name}: {reason}."
    needs = _in_words(rule.birth)
    reason = f"a cell is born with {needs}" if needs else "no cell is born"
    return "Is born" if count in rule.birth else "Stays dead", f"{birth_name}: {reason}."


def _in_words(counts: frozenset[int]) -> str:
    if len(counts) > 9:
        return "one of those counts"
    *most, last = [*map(str, sorted(counts))] or [""]
    return f"{', '.join(most)} or {last}" if most else last
