"""A verdict, and its sentences."""

from dataclasses import dataclass

from ..._api.universe import Universe, inside
from ..._base.text import brief, digits, quoted
from ..._formats.plain.printout import layer_name
from ..._space import Cell, axis_name
from ..._text.printouts.claims import CycleBlock, Printout, Unread
from ..timeline import Timeline
from .alignment import Difference
from .comparison import Comparison, Fault

PARTLY_READ = "Correct as far as it was read: "
FORM = (
    "Print each cycle as a line like 'After 2 cycles', any layers as 'z=0' over rows of '#' and "
    "'.', then 'Total active: 21', and no other numbers."
)
_MAX_LISTED_CYCLES = 8


@dataclass(frozen=True)
class Verdict:
    """True if the printout is right. If it is wrong, `cycle` and perhaps `cell` are set."""

    verdict: str  # correct, wrong or unreadable
    message: str
    cycle: int | None = None
    cell: tuple[int, ...] | None = None
    neighbours: int | None = None  # of `cell`, one cycle earlier
    notices: tuple[str, ...] = ()
    passed_over: tuple[int, ...] = ()  # the lines that were not compared, but may hold data
    mistake: str | None = None  # the usual mistake that explains the printout

    @property
    def correct(self) -> bool:
        return self.verdict == "correct"

    def __bool__(self) -> bool:
        return self.correct

    def __str__(self) -> str:
        return self.message


def missing(runs: list[Comparison], last: int | None, truth: Timeline) -> Verdict:
    """All is right, but the cycle or the dimensions that were asked for are not there."""
    cycle = truth.start.generation if last is None else last
    words = "the printout does not show it."
    if all(run.truth is not truth for run in runs):
        words = _other_dimensions(runs[0].truth.start.dimensions, truth.start.dimensions)
    return Verdict("wrong", f"Wrong in cycle {digits(cycle)}: {words}", cycle)


def _other_dimensions(shown: int, asked: int) -> str:
    return f"it shows {shown} dimensions, but the check ran in {asked}. Try -d {shown}."


def faulty(fault: Fault, run: Comparison, is_alone: bool) -> Verdict | None:
    """None if no cell differs. `is_alone` says that the printout has no run in other dimensions."""
    block, truth, cycle = fault.block, run.truth, fault.cycle
    population, dimensions = digits(truth.population(cycle)), truth.start.dimensions

    def wrong(words: str, cell: Cell | None = None, neighbours: int | None = None) -> Verdict:
        where = "" if is_alone else f" in {dimensions}-D"
        message = f"Wrong in cycle {digits(cycle)}{where}: {words}"
        return Verdict("wrong", message, cycle, cell, neighbours)

    if total := fault.total:
        words = f"the total on line {total.line} should be {population}, not {digits(total.value)}."
        return wrong(words + " The cells are right." * (cycle in run.drawn))
    if block.layers and block.axes != max(2, dimensions) and cycle > truth.start.generation:
        words = _other_dimensions(block.axes, dimensions)
        if block.axes < dimensions and not block.is_listed:
            example = layer_name((0,) * min(dimensions - 2, 3))
            words += f" Or start each layer with a line like '{example}'."
        return wrong(words)
    if not (alignment := fault.alignment(truth)):
        return wrong(f"it shows {block.population} live cells, but {population} live.")
    fit = alignment.best()
    if not (difference := alignment.first_difference(fit)):
        return None
    if any(difference.cell[dimensions:]):
        return wrong(f"it shows cells outside the {dimensions} dimensions of the check.")
    cell = difference.cell[:dimensions]
    place = ", ".join(f"{axis_name(axis)}={digits(value)}" for axis, value in enumerate(cell))
    true = truth.cells(cycle).state_at(cell)
    right, shown = (_state(state, truth.start) for state in (true, difference.state))
    cause, neighbours = _cause(cell, right, cycle, truth)
    others = "No other cell differs." if fit.wrong == 1 else f"In all, {fit.wrong} cells differ."
    words = f"the cell at {place} should be {right}, not {shown}.\n{cause}\n"
    return wrong(f"{words}{_whereabouts(block, difference)} {others}", cell, neighbours)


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
    others = len({line.line for line in unread}) - 1
    more = f" {others} more could not be compared." * (others > 0)
    return (
        f"Unreadable on line {unread[0].line}: {unread[0].reason}{more}\n"
        f"The rest is right: {claims}. --no-strict accepts that.\n{FORM}"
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
    *others, _ = map(digits, sorted(cycles))
    return f"cycles {', '.join(others)} and {last}"
