"""The sentences of a verdict."""

from typing import NamedTuple

from ..._api.universe import Universe, inside
from ..._base.text import brief, digits, quoted
from ..._formats.plain.printout import layer_name
from ..._space import Cell, axis_name
from ..._text.printouts.claims import CycleBlock, Misgiving, Printout, Unread
from .alignment import Difference
from .comparison import Comparison, Fault
from .timeline import Timeline

PARTLY_READ = "Correct as far as it was read: "
FORM = (
    "Print each cycle as a line like 'After 2 cycles', any layers as 'z=0' over rows of '#' and "
    "'.', then 'Total active: 21', and no other numbers."
)
_MAX_LISTED_CYCLES = 8


class Complaint(NamedTuple):
    words: str
    cycle: int | None
    cell: Cell | None = None
    neighbours: int | None = None


def problem(fault: Fault, run: Comparison, is_alone: bool) -> Complaint:
    """`is_alone` says that the printout has no run in other dimensions."""
    where = "" if is_alone else f" in {run.truth.start.dimensions}-D"
    found = _problem(fault, run)
    return found._replace(words=f"Wrong in cycle {digits(fault.cycle)}{where}: {found.words}")


def missing(runs: list[Comparison], last: int | None, truth: Timeline) -> Complaint:
    """All is right, but the cycle or the dimensions that were asked for are not there."""
    cycle = truth.start.generation if last is None else last
    words = "the printout does not show it."
    if all(run.truth is not truth for run in runs):
        words = _other_dimensions(runs[0].truth.start.dimensions, truth.start.dimensions)
    return Complaint(f"Wrong in cycle {digits(cycle)}: {words}", cycle)


def _other_dimensions(shown: int, asked: int) -> str:
    return f"it shows {shown} dimensions, but the check ran in {asked}. Try -d {shown}."


def _problem(fault: Fault, run: Comparison) -> Complaint:
    block, truth, cycle = fault.block, run.truth, fault.cycle
    population = digits(truth.population(cycle))
    if total := fault.total:
        cells = " The cells are right." if cycle in run.drawn else ""
        words = f"the total on line {total.line} should be {population}, not {digits(total.value)}."
        return Complaint(words + cells, cycle)
    if fault.alignment is None:
        return Complaint(f"it shows {block.population} live cells, but {population} live.", cycle)

    dimensions, axes = truth.start.dimensions, block.axes
    if block.layers and axes != max(2, dimensions) and cycle > truth.start.generation:
        words = _other_dimensions(axes, dimensions)
        if axes < dimensions and not block.is_listed:
            example = layer_name((0,) * min(dimensions - 2, 3))
            words += f" Or start each layer with a line like '{example}'."
        return Complaint(words, cycle)
    fit = fault.alignment.best()
    difference = fault.alignment.first_difference(fit)
    if any(difference.cell[dimensions:]):
        return Complaint(f"it shows cells outside the {dimensions} dimensions of the check.", cycle)
    cell = difference.cell[:dimensions]
    place = ", ".join(f"{axis_name(axis)}={digits(value)}" for axis, value in enumerate(cell))
    true = truth.cells(fault.cycle).state_at(cell)
    right, shown = (_state(state, truth.start) for state in (true, difference.state))
    cause, neighbours = _cause(cell, right, fault.cycle, truth)
    others = f"In all, {fit.wrong} cells differ."
    lines = [
        f"the cell at {place} should be {right}, not {shown}.",
        cause,
        f"{_whereabouts(block, difference)} "
        + ("No other cell differs." if fit.wrong == 1 else others),
    ]
    return Complaint("\n".join(lines), cycle, cell, neighbours)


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


def _whereabouts(block: CycleBlock, difference: Difference) -> str:
    if difference.row is None or (block.is_listed and not difference.state):
        return f"The cycle starts on line {block.line}, and leaves this cell out."
    if block.is_listed:
        return f"It is among the cells listed from line {difference.row.line}."
    return f"See line {difference.row.line}, cell {difference.column + 1} of the row."


def all_right(runs: list[Comparison], unread: list[Unread], strict: bool) -> str:
    claims = _right_claims(runs)
    if not unread:
        return f"Correct: {claims}."
    if not strict:
        return "\n".join([f"{PARTLY_READ}{claims}.", *passed_over(unread)])
    line, problem = doubt_of(unread[0])
    others = len({line.line for line in unread}) - 1
    more = f" {others} more could not be compared." * (others > 0)
    return (
        f"Unreadable on line {line}: {problem}{more}\n"
        f"The rest is right: {claims}. --no-strict accepts that.\n{FORM}"
    )


def doubt_of(line: Unread) -> Misgiving:
    return Misgiving(
        line.line, line.problem or f"{quoted(line.text)} may hold data, and was not read."
    )


def _right_claims(runs: list[Comparison]) -> str:
    counts = sorted({run.truth.start.dimensions for run in runs if run.right_cycles})
    sentences = []
    for count in counts:
        alike = [run for run in runs if run.truth.start.dimensions == count]
        drawn = {cycle for run in alike for cycle in run.drawn}
        counted = {cycle for run in alike for cycle in run.counted.values()}
        parts = [("cells", drawn), ("totals", counted)]
        parts = [("cells and totals", drawn)] if drawn == counted else parts
        words = ", and ".join(
            f"the {kind} of {_cycles(cycles)}" for kind, cycles in parts if cycles
        )
        sentences.append(words + f" in {count}-D" * (len(counts) > 1))
    return "; ".join(sentences)


def passed_over(unread: list[Unread]) -> list[str]:
    others = len({line.line for line in unread}) - 1
    more = f" and {others} more" * (others > 0)
    return [
        f"It passed over line {first.line} ({quoted(first.text)}){more}, which may hold data."
        for first in unread[:1]
    ]


def remarks(printout: Printout, runs: list[Comparison], last: int | None) -> list[str]:
    """What had to be assumed, and what was not asked for."""
    found = []
    cycles = [cycle for run in runs for cycle, _ in run.numbered + run.far]
    if last is not None and max(cycles, default=last) > last:
        found.append(f"The program ran past -n, to cycle {brief(max(cycles))}.")
    for run in runs[:1]:
        for cycle, block in [pair for pair in run.numbered if pair[1].cycle is not None][:1]:
            if block.cycle not in (cycle, cycle - run.truth.start.generation):
                found.append(
                    f"The heading on line {block.line} was taken for cycle {brief(cycle)}."
                )
    if printout.has_unnamed_layers:
        found.append(
            "The layers have no names, so they were taken in order. To be sure, start each with "
            "a line like 'z=0'."
        )
    return found


def notices(printout: Printout, start: Universe) -> tuple[str, ...]:
    """What the verdict left aside, and does not itself mention."""
    found = []
    if words := [line for line in printout.unread if not line.may_hold_data]:
        found.append(
            f"{printout.origin}, line {words[0].line}: passed over {quoted(words[0].text)}"
            + (f" and {len(words) - 1} more." if len(words) > 1 else ".")
        )
    rules = (b.settings["rule"]["text"] for b in printout.blocks() if "rule" in b.settings)
    if (rule := next(rules, None)) and rule.upper() != str(start.rule).upper():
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
    return f"cycles {_listed(sorted(cycles))}"


def _listed(numbers: list[int]) -> str:
    *others, last = map(digits, numbers)
    return f"{', '.join(others)} and {last}"
