"""The least and the greatest rule of a family under which an object behaves the same.

A rule gives life or not in each *situation*: a cell's own state, and its count or its block of
neighbours. Any rule that agrees in the situations that the object meets runs it alike.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError
from .._base.machine import Memory
from .._base.text import quoted
from .._cells.pieces import labels_of
from .._rules import (
    HEXAGONAL,
    MOORE,
    VON_NEUMANN,
    Counts,
    Rule,
    Transition,
    in_form,
    transition_of,
)
from .._rules.counts import MAX_COUNT
from .._rules.lookup import BLOCKS, CENTRE, Elementary, Lookup, bit_of, class_of, spell_map
from .._rules.notations import spell, spell_list
from .._rules.sums import interior
from .clusters import CellRows

_BYTES_A_CELL = 32


def rule_range(rule: Rule, phases: Iterable[CellRows], background: int) -> tuple[Rule, Rule]:
    """For one period of an object on infinite space, and the background of its first phase."""
    transition = transition_of(rule)
    grids = _grids(transition, phases, background)
    if isinstance(transition, Lookup):
        return _lookup_range(transition, grids)
    if isinstance(transition, Counts) and not any(mark in str(rule) for mark in (",NW", ",NG")):
        return _counts_range(str(rule), transition, grids)
    family = "weighted" if isinstance(transition, Counts) else transition.family
    raise BadValueError(f"The rule {quoted(str(rule))} has no range of rules: it is {family}.")


def _grids(
    transition: Transition, phases: Iterable[CellRows], background: int
) -> Iterator[tuple[NDArray[np.uint8], int]]:
    """The states around each cluster of each phase, with some background, and its dimensions."""
    reach = 2 * transition.neighbourhood.range
    for rows in phases:
        labels, dimensions = labels_of(rows[:, :-1], reach), rows.shape[1] - 1
        order = labels.argsort()
        for cluster in np.split(rows[order], np.flatnonzero(np.diff(labels[order])) + 1):
            places = (cluster[:, :-1] - cluster[:, :-1].min(axis=0)).astype(np.int64)
            if transition.dimensions is None and not background:
                # A second axis on which all cells agree shows no count that the first does not.
                places = np.delete(places, np.flatnonzero(~places.any(axis=0))[1:], axis=1)
            shape = (places.max(axis=0) + 2 * reach + 2)[::-1]
            Memory().require(_BYTES_A_CELL * int(shape.prod(dtype=object)), "The range of rules")
            grid = np.full(shape, background, np.uint8)
            grid[*(places + reach).T[::-1]] = cluster[:, -1] ^ background
            yield grid, dimensions
        if transition.has_b0:
            background = int(transition.apply(grid, grid.ndim).flat[-1])


def _counts_range(
    text: str, rule: Counts, grids: Iterable[tuple[NDArray[np.uint8], int]]
) -> tuple[Rule, Rule]:
    met: tuple[set[int], set[int]] = {0}, set()  # by dead cells, and by live ones
    most = 0
    for grid, dimensions in grids:
        counts = rule.count(grid, grid.ndim)
        cells = interior(grid, grid.ndim, rule.neighbourhood.range)
        for state, found in enumerate(met):
            found.update(np.unique(counts[cells == state]).tolist())
        most = min(rule.neighbourhood.extremes(dimensions)[1], MAX_COUNT)
    every = frozenset(range(most + 1))
    least = replace(rule, birth=rule.birth & met[0], survival=rule.survival & met[1])
    greatest = replace(
        rule, birth=least.birth | every - met[0], survival=least.survival | every - met[1]
    )
    return Rule(_spell_counts(least, text)), Rule(_spell_counts(greatest, text))


def _spell_counts(rule: Counts, like: str) -> str:
    """In a notation that holds the neighbourhood of the rule spelled `like`."""
    if rule.neighbourhood in (MOORE, VON_NEUMANN, HEXAGONAL):
        return spell(rule)
    if like.startswith("3D"):
        return f"3D{spell_list(rule.survival)}/{spell_list(rule.birth)}{like[-1]}"
    lists = f"S{spell_list(rule.survival, '-')},B{spell_list(rule.birth, '-')}"
    return f"R{rule.neighbourhood.range},C{rule.states},{lists},N{like.partition(',N')[2] or 'M'}"


def _lookup_range(
    rule: Lookup, grids: Iterable[tuple[NDArray[np.uint8], int]]
) -> tuple[Rule, Rule]:
    shape, dimensions = rule.neighbourhood, rule.dimensions or 2
    bits = {at: bit_of((*at, 0)[:2]) for at in ((0,) * dimensions, *shape.offsets(dimensions))}
    has_letters = dimensions == 2 and shape != VON_NEUMANN and rule.classes() is not None

    def situation(block: int) -> object:
        if has_letters:
            return block & CENTRE, class_of(block, shape)
        return block & sum(bits.values())

    met = {situation(0)}
    for grid, _ in grids:
        seen = [(interior(grid, dimensions, 1, at) == 1) * bit for at, bit in bits.items()]
        blocks = np.sum(seen, axis=0)[interior(grid, dimensions, 1) <= 1]
        met.update(map(situation, np.unique(blocks).tolist()))

    def extreme(unmet: int) -> Rule:
        table = bytes(rule.table[block] if situation(block) in met else unmet for block in BLOCKS)
        if isinstance(found := replace(rule, table=table), Elementary):
            return in_form(Rule(f"W{sum(fate << n for n, fate in enumerate(found.fates))}"), 1)
        spelled = spell(found) if has_letters else ""
        return Rule(spelled or spell_map(table, shape, rule.states))

    return extreme(0), extreme(1)
