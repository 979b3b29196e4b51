"""The sentences of a verdict."""

import numpy as np

from .._base.text import digits, quoted
from .._cells.base import translated
from .._formats.printout.parser import Block, Printout, Row
from .._pattern import Pattern
from .._space import Cell, axis_name
from .._universe import Universe

_MAX_LISTED_CYCLES = 8


def neighbour_count(pattern: Pattern, cell: Cell, universe: Universe) -> int:
    """On a wrapped axis of 1 or 2 cells, a neighbour counts more than once."""
    gaps = translated(pattern._cells.coordinates(), tuple(-value for value in cell))
    weights = np.ones(len(gaps), object)
    for axis in range(len(cell)):
        ways = np.zeros(len(gaps), np.int64)
        for offset in (-1, 0, 1):
            gap = gaps[:, axis] + offset
            if universe.edges == "wrap" and universe.size:
                gap = gap.astype(object) % universe.size[axis]
            ways += gap == 0
        near = ways > 0
        gaps, weights = gaps[near], weights[near] * ways[near]
    return int(weights.sum()) - (cell in pattern)


def wrong_cell(cell: Cell, is_live: bool) -> str:
    place = ", ".join(f"{axis_name(axis)}={digits(value)}" for axis, value in enumerate(cell))
    return f"the cell at {place} should be {'live, not dead' if is_live else 'dead, not live'}."


def cause(cell: Cell, earlier: Pattern | None, neighbours: int | None, universe: Universe) -> str:
    is_live = cell in universe.pattern
    if universe.size and not all(0 <= at < n for at, n in zip(cell, universe.size, strict=True)):
        return "It lies outside the board."
    if earlier is None:
        return f"It is {'live' if is_live else 'dead'} in the source, before any rule applies."
    rule = universe.rule
    if cell in earlier:
        state, needed = "live", rule.survival
        outcome, event = "survives" if is_live else "dies", "survival"
    else:
        state, needed = "dead", rule.birth
        outcome, event = "is born" if is_live else "stays dead", "birth"
    counts = f": {event} needs {_either(sorted(needed))}" if 0 < len(needed) < 10 else ""
    return (
        f"In cycle {digits(universe.generation - 1)} it was {state} with "
        f"{_counted(neighbours or 0, 'live neighbour')}, so under {rule} it {outcome}{counts}."
    )


def whereabouts(printout: Printout, block: Block, row: Row | None, column: int, wrong: int) -> str:
    if row is None:
        place = f"The cycle starts on line {printout.line_of(block.at)}, and leaves this cell out."
    else:
        place = f"See line {printout.line_of(row.at)}, cell {column + 1} of the row."
    others = "No other cell differs." if wrong == 1 else f"In all, {wrong} cells differ."
    return f"{place} {others}"


def wrong_total(printout: Printout, block: Block, universe: Universe) -> str:
    cells = " The cells are right." if block.layers else ""
    return (
        f"the total on line {printout.line_of(block.total_at)} should be "
        f"{digits(universe.population)}, not {digits(block.total or 0)}.{cells}"
    )


def all_right(drawn: set[int], counted: set[int]) -> str:
    parts = [("cells and totals", drawn)]
    if drawn != counted:
        parts = [("cells", drawn), ("totals", counted)]
    return "Correct: " + ", and ".join(f"the {w} of {_cycles(c)}" for w, c in parts if c) + "."


def notices(printout: Printout, start: Universe) -> tuple[str, ...]:
    """What the verdict left aside."""
    found = []
    if printout.unread:
        first, more = printout.unread[0], len(printout.unread) - 1
        found.append(
            f"{printout.origin}, line {printout.line_of(first)}: passed over "
            f"{quoted(printout.rest_of_line(first))}" + (f" and {more} more." if more else ".")
        )
    if (rule := printout.blocks[0].rule) and rule.upper() != str(start.rule):
        found.append(f"{printout.origin} names the rule {quoted(rule)}; {start.rule} was run.")
    return tuple(found)


def _cycles(cycles: set[int]) -> str:
    first, last = digits(min(cycles)), digits(max(cycles))
    if len(cycles) == 1:
        return f"cycle {first}"
    if len(cycles) == max(cycles) - min(cycles) + 1 > 2:
        return f"cycles {first} to {last}"
    if len(cycles) > _MAX_LISTED_CYCLES:
        return f"{len(cycles)} cycles from {first} to {last}"
    return f"cycles {_either(sorted(cycles), 'and')}"


def _either(numbers: list[int], word: str = "or") -> str:
    *others, last = map(digits, numbers)
    return f"{', '.join(others)} {word} {last}" if others else last


def _counted(count: int, noun: str) -> str:
    return f"{digits(count)} {noun}{'' if count == 1 else 's'}"
