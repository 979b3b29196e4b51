"""The sentences of a verdict."""

from typing import NamedTuple

from ..._api.universe import Universe, inside
from ..._base.text import digits, quoted
from ..._formats.printout.layout import layer_name
from ..._space import Cell, axis_name
from .alignment import Difference
from .comparison import Fault
from .reading.claims import Block, Passed, Reading
from .timeline import Timeline

PARTLY_READ = "Correct as far as it was read: "
_MAX_LISTED_CYCLES = 8


class Problem(NamedTuple):
    words: str
    cell: Cell | None = None
    neighbours: int | None = None


def problem(fault: Fault, truth: Timeline) -> Problem:
    block = fault.block
    if block is None:
        return Problem("the printout does not show it.")
    population = digits(truth.population(fault.cycle))
    if fault.is_total:
        cells = " The cells are right." if block.layers else ""
        return Problem(
            f"the total on line {block.total_line} should be {population}, "
            f"not {digits(block.total or 0)}.{cells}"
        )
    if fault.alignment is None or fault.fit is None:
        return Problem(f"it shows {block.population} live cells, but {population} live.")

    dimensions = truth.start.dimensions
    axes = 2 + len(next(iter(block.layers), ()))
    if block.layers and axes != max(2, dimensions):
        words = f"it shows {axes} dimensions, but the check ran in {dimensions}. Try -d {axes}."
        if axes < dimensions and not block.is_listed:
            example = layer_name((0,) * min(dimensions - 2, 3))
            words += f" Or start each layer with a line like '{example}'."
        return Problem(words)
    difference = fault.alignment.first_difference(fault.fit)
    if any(difference.cell[dimensions:]):
        return Problem("it shows several rows, but a line has only one.")
    cell = difference.cell[:dimensions]
    place = ", ".join(f"{axis_name(axis)}={digits(value)}" for axis, value in enumerate(cell))
    true = truth.cells(fault.cycle).state_at(cell)
    right, shown = (_state(state, truth.start) for state in (true, difference.state))
    cause, neighbours = _cause(cell, right, fault.cycle, truth)
    others = f"In all, {fault.fit.wrong} cells differ."
    lines = [
        f"the cell at {place} should be {right}, not {shown}.",
        cause,
        f"{_whereabouts(block, difference)} "
        + ("No other cell differs." if fault.fit.wrong == 1 else others),
    ]
    return Problem("\n".join(lines), cell, neighbours)


def _state(state: int, universe: Universe) -> str:
    return f"in state {state}" if universe.rule.states > 2 else ("dead", "live")[state]


def _cause(cell: Cell, state: str, cycle: int, truth: Timeline) -> tuple[str, int | None]:
    """Why a cell has its true state, and its count of neighbours a cycle earlier."""
    sides = inside(truth.start).settings.space.sides
    if any(side and not 0 <= at < side for at, side in zip(cell, sides, strict=True)):
        return "It lies outside the board.", None
    if cycle == truth.start.generation:
        return f"It is {state} in the source, before any rule applies.", None
    fate = truth.explain(cell, cycle - 1)
    if fate is None:
        return f"That follows from cycle {digits(cycle - 1)} under {truth.start.rule}.", None
    words = (
        f"In cycle {digits(cycle - 1)} it was {fate.situation}, so under {truth.start.rule} it "
        f"{fate.fate}{': ' if fate.reason else ''}{fate.reason}."
    )
    if truth.background(cycle):
        words += " Empty space is live in this cycle, so a printout marks the dead cells."
    return words, fate.neighbours


def _whereabouts(block: Block, difference: Difference) -> str:
    if difference.row is None or (block.is_listed and not difference.state):
        return f"The cycle starts on line {block.line}, and leaves this cell out."
    if block.is_listed:
        return f"It is among the cells listed from line {difference.row.line}."
    return f"See line {difference.row.line}, cell {difference.column + 1} of the row."


def all_right(drawn: set[int], counted: set[int], is_whole: bool) -> str:
    parts = [("cells and totals", drawn)]
    if drawn != counted:
        parts = [("cells", drawn), ("totals", counted)]
    opening = "Correct: " if is_whole else PARTLY_READ
    return opening + ", and ".join(f"the {w} of {_cycles(c)}" for w, c in parts if c) + "."


def passed_over(lines: list[Passed]) -> str:
    if not lines:
        return ""
    more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
    return (
        f"It passed over line {lines[0].line} ({quoted(lines[0].text)}){more}, which may hold data."
    )


def notices(reading: Reading, start: Universe) -> tuple[str, ...]:
    """What the verdict left aside, and does not itself mention."""
    found = []
    if words := [line for line in reading.passed if not line.may_hold_data]:
        found.append(
            f"{reading.origin}, line {words[0].line}: passed over {quoted(words[0].text)}"
            + (f" and {len(words) - 1} more." if len(words) > 1 else ".")
        )
    if (rule := reading.rule) and rule.upper() != str(start.rule).upper():
        found.append(f"{reading.origin} names the rule {quoted(rule)}; {start.rule} was run.")
    return tuple(found)


def _cycles(cycles: set[int]) -> str:
    first, last = digits(min(cycles)), digits(max(cycles))
    if len(cycles) == 1:
        return f"cycle {first}"
    if len(cycles) == max(cycles) - min(cycles) + 1 > 2:
        return f"cycles {first} to {last}"
    if len(cycles) > _MAX_LISTED_CYCLES:
        return f"{len(cycles)} cycles from {first} to {last}"
    return f"cycles {_listed(sorted(cycles))}"


def _listed(numbers: list[int]) -> str:
    *others, last = map(digits, numbers)
    return f"{', '.join(others)} and {last}"
