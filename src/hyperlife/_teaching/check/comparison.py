"""A printout's runs beside the truth: how their cycles count, their faults, and which are sure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..._base.text import digits, quoted
from ..._space import Cell
from ..._text import vocabulary
from ..._text.lines import whole
from ..._text.printouts.claims import CycleBlock, Misgiving, PrintedRun, Printout, Total, Wording
from ..._text.printouts.phrases import has_word
from ..timeline import Evolution, Timeline
from .alignment import Alignment, Fit

NO_CYCLE = "nothing says which cycle this is. Give it with -n."
_SLIP = 2  # cells and a total that differ by more than this may not be meant to agree
_SPARE_CYCLES = 4
# Past this many more cells than are shown, finding the first missing one is not worth listing them.
_MAX_MISSING = 10**6

Numbered = list[tuple[int, CycleBlock]]  # each block with its true generation


class Fault(NamedTuple):
    """The block's cells are not those of the cycle, or else its total is not."""

    cycle: int
    block: CycleBlock
    total: Total | None = None
    shift: Cell = ()  # of the frame, in the last cycle that was right

    @property
    def line(self) -> int:
        return (self.total or self.block).line

    @property
    def population(self) -> int:
        return self.total.value if self.total else self.block.population

    def alignment(self, truth: Timeline) -> Alignment | None:
        """None for a total, or if far too few cells are shown."""
        if self.total or truth.population(self.cycle) - self.population > _MAX_MISSING:
            return None
        return Alignment(self.block, truth.cells(self.cycle), self.shift)


class Comparison:
    """Every claim is compared: one that is wrong is never set aside for one that is right.

    `last` is the cycle that was asked for. Those up to `granted` are run however long they take.
    """

    def __init__(
        self, run: PrintedRun, truth: Timeline, numbered: Numbered, last: int | None, granted: int
    ) -> None:
        self.run, self.truth = run, truth
        self.numbered: Numbered = []
        self.far: Numbered = []  # too far to run, and so not compared
        self.overrun: Numbered = []  # with no heading, and past the last cycle
        self.faults: list[Fault] = []
        self.drawn: set[int] = set()  # the cycles whose cells are right
        self.counted: dict[Total, int] = {}  # the right totals, with their cycles
        self._shift: Cell = ()
        for cycle, block in numbered:
            is_near = last is None or cycle <= last + _SPARE_CYCLES
            if last is not None and cycle > last and not block.is_placed:
                self.overrun.append((cycle, block))
            elif cycle <= granted or (is_near and truth.is_quick(cycle)):
                self._compare(cycle, block)
            else:
                self.far.append((cycle, block))

    def _compare(self, cycle: int, block: CycleBlock) -> None:
        self.numbered.append((cycle, block))
        if block.has_cells and (fit := _exact_fit(block, self.truth, cycle, self._shift)):
            self._shift = fit.shift
            self.drawn.add(cycle)
        elif block.has_cells:
            self.faults.append(Fault(cycle, block, None, self._shift))
        for total in block.totals:
            if total.value == self.truth.population(cycle):
                self.counted[total] = cycle
            else:
                self.faults.append(Fault(cycle, block, total))

    @property
    def is_right(self) -> bool:
        return not (self.faults or self.overrun)

    @property
    def right_cycles(self) -> list[int]:
        return [*self.drawn, *self.counted.values()]


def shows(numbered: Numbered, history: Evolution) -> bool:
    """Whether all the blocks are right for a history."""
    return all(
        all(total.value == history.population(cycle) for total in block.totals)
        and (not block.has_cells or _exact_fit(block, history, cycle, ()))
        for cycle, block in numbered
    )


def _exact_fit(block: CycleBlock, history: Evolution, cycle: int, shift: Cell) -> Fit | None:
    is_possible = block.population == history.population(cycle)
    return Alignment(block, history.cells(cycle), shift).exact() if is_possible else None


def numberings(run: PrintedRun, first: int, last: int | None, is_alone: bool) -> Iterator[Numbered]:
    """The ways to count a run's cycles, the likeliest first.

    `first` is the source's generation, and `last` the one that was asked for. `is_alone` says that
    the printout has no other run.
    """
    labels = [block.cycle for block in run.blocks if block.cycle is not None]
    # A program knows nothing of the source's own generation, and counts from 0.
    base = first if labels and min(labels) < first else 0
    blocks = [block for block in run.blocks if block.has_claims]
    leading = next((at for at, block in enumerate(blocks) if block.is_placed), len(blocks))

    def counted(begin: int, offset: int, ends_with_answer: bool) -> Numbered:
        numbered: Numbered = []
        for block in blocks:
            above = numbered[-1][0] if numbered else None
            if block.is_start:
                cycle = first
            elif block.cycle is not None:
                cycle = base + block.cycle + offset
            elif last is not None and (
                block.is_answer or (ends_with_answer and block is blocks[-1])
            ):
                cycle = last
            elif block.is_answer and labels:
                cycle = base + labels[-1] + offset
            else:
                cycle = begin if above is None else above + (not block.is_answer)
            numbered.append((cycle, block))
        return numbered

    may_repeat = last is not None and len(blocks) > 1 and not blocks[-1].has_cells
    for offset in _offsets(run, None if last is None else last - base):
        for ends_with_answer in [False, True][: 1 + (may_repeat and not blocks[-1].is_placed)]:
            # Blocks with no heading end at the next heading or the last cycle, or start at 0 or 1.
            end = base + labels[0] + offset if labels and leading < len(blocks) else last
            end = last if leading < len(blocks) and blocks[leading].is_answer else end
            begins = [] if end is None else [end + 1 - leading + ends_with_answer]
            begins += [first, first + 1]
            if end is not None and len(blocks) == 1 and not blocks[0].has_cells:
                begins = begins[:1] if is_alone else [*begins, end - 1]
            for begin in dict.fromkeys(begins if leading or last is None else [first]):
                if begin >= first:
                    yield counted(begin, offset, ends_with_answer)


def _offsets(run: PrintedRun, last: int | None) -> list[int]:
    """What may be added to the headings' numbers: a loop counts from 0 or 1, and prints at its top
    or at its bottom."""
    headed = [block for block in run.blocks if block.cycle is not None]
    labels = sorted({block.cycle for block in headed if block.cycle is not None})
    words = [word for block in headed[:1] for word in block.heading.split()]
    is_loop = len(labels) > 1 and labels[1] == labels[0] + 1
    offsets = [0]
    if is_loop and labels[0] == 0 and (last is None or labels[-1] < last):
        offsets.append(1)
    # A loop that counts from 1 starts at 2 if it does not show the start.
    is_above_step = has_word("opening", words) or (is_loop and labels[0] <= 2)
    if is_above_step and labels[0] > 0 and "after" not in words:
        offsets.append(-1)
    return offsets


def _counting_styles(printout: Printout) -> set[str]:
    """Those of the totals that count up by ones from 0 or 1, as cycles do."""
    values = defaultdict(list)
    for block in printout.blocks():
        for total in block.totals:
            values[total.style].append(total.value)
    return {
        style
        for style, series in values.items()
        if series[0] <= 1 and {after - before for before, after in pairwise(series)} == {1}
    }


class Doubts:
    """Whether a claim that differs from the truth was surely read as it was meant.

    Here the truth can only turn "wrong" into "unreadable". It never makes anything correct.
    `truth` is that in the dimensions that were asked for, and `last` the cycle.
    """

    def __init__(
        self, printout: Printout, runs: list[Comparison], truth: Timeline, last: int | None
    ) -> None:
        self._runs, self._truth, self._last = runs, truth, last
        self._labels = Counter(run.run.dimensions for run in runs)
        unread = [words.text for words in printout.unread if words.may_hold_data]
        self._has_unread = bool(unread)
        # The numbers that no right claim explains: one of them may be the total that was meant.
        self._strays = Counter(whole(n) for text in unread for n in re.findall("[0-9]+", text))
        for run in runs:
            self._strays.update(fault.population for fault in run.faults)
            self._strays.update(total.value for _, block in run.overrun for total in block.totals)
        # How many totals of each run and style are right, and how many are not.
        self._right = Counter((run, total.style) for run in runs for total in run.counted)
        self._wrong = Counter((r, f.total.style) for r in runs for f in r.faults if f.total)
        self._proven = {
            run for run in runs if sum(c > truth.start.generation for c in run.right_cycles) > 1
        }
        self._answered = {run.truth for run in runs if last in run.counted.values()}
        self._drawn = {run.truth for run in runs if last in run.drawn}
        self._counters = _counting_styles(printout)
        cycle_column = rf"(?i)\W*+{vocabulary('columns', 'cycle').pattern}(?:$| ?[,;|\t]|  )"
        self._has_header = any(re.match(cycle_column, words.text) for words in printout.unread)

    def about(self, fault: Fault, run: Comparison) -> Misgiving | None:
        """None if the fault is sure."""
        if fault.block.doubt and not fault.total:
            return fault.block.doubt
        if self._last is None and not self._has_known_cycle(fault, run):
            return Misgiving(fault.line, NO_CYCLE)
        if fault.total:
            is_sure = self._is_sure_total(fault, fault.total, run)
            what = f"{quoted(fault.total.text)} does not give the total"
        else:
            is_sure, what = self._are_sure_cells(fault, run), "these are not the cells"
        problem = f"{what} of cycle {digits(fault.cycle)}, but may mean something else."
        return None if is_sure else Misgiving(fault.line, problem)

    def _has_known_cycle(self, fault: Fault, run: Comparison) -> bool:
        """With no -n, that takes a heading, or a right first entry and right claims of its kind."""
        if fault.block.is_placed:
            return not fault.block.is_answer
        if fault.total and fault.cycle in run.drawn:
            return True
        if run.faults[0].block is run.numbered[0][1]:
            return False
        right = self._right[run, fault.total.style] if fault.total else len(run.drawn)
        # One and then a last may be the start and the end of a run, or the answers to two parts.
        return right > (1 if fault.block is run.numbered[-1][1] else 0)

    def _is_sure_total(self, fault: Fault, total: Total, run: Comparison) -> bool:
        is_drawn, has_answer = fault.cycle in run.drawn, self._has_answer(fault, run)
        if not fault.block.is_answer and (is_drawn or has_answer):
            beside = max(run.truth.start.generation, fault.cycle - 1), fault.cycle + 1
            if total.value in map(run.truth.population, beside):
                return False  # it may be printed on the other side of the step
        right, wrong = self._right[run, total.style], self._wrong[run, total.style]
        if right > wrong and fault.block.cycle is not None:
            return True  # most lines like it are totals
        if total.is_plain:
            return self._is_placed(fault, run) or not (has_answer or self._is_elsewhere(fault, run))
        if total.style in self._counters or (self._has_header and total.wording is Wording.NONE):
            return False  # the cycles themselves, or another column of their table
        if self._has_unread and not right and total.wording is not Wording.VAGUE:
            return False  # one number among others
        is_near = abs(total.value - run.truth.population(fault.cycle)) <= _SLIP
        if is_drawn and not right and (wrong > 1 or not is_near):
            return False  # a program with the right cells is counting something else
        return not (has_answer or self._is_elsewhere(fault, run))

    def _are_sure_cells(self, fault: Fault, run: Comparison) -> bool:
        block, first = fault.block, run.truth.start.generation
        has_answer = self._has_answer(fault, run) or bool(self._drawn & self._truths(run))
        for total in block.totals:
            if total in run.counted and abs(total.value - block.population) > _SLIP:
                return False  # such as one layer only, or the cells to be visited
        is_lone_slip = len(run.faults) == 1 and fault.cycle > first
        if has_answer and not (any(cycle > first for cycle in run.drawn) or is_lone_slip):
            return False  # no picture is right, so they show something else
        return self._is_placed(fault, run) or not (has_answer or self._is_elsewhere(fault, run))

    def _is_labelled(self, run: Comparison) -> bool:
        """Whether it is the only run, or the only one of its part."""
        label, parts = run.run.dimensions, len(self._labels.keys() - {None})
        return len(self._runs) == 1 or (label is not None and self._labels[label] == 1 < parts)

    def _is_placed(self, fault: Fault, run: Comparison) -> bool:
        """Whether words that we know say which cycle of which run this is."""
        is_known = self._is_labelled(run) or run in self._proven
        return is_known and fault.block.is_placed and not fault.block.is_inferred

    def _truths(self, run: Comparison) -> set[Timeline]:
        """Those that may be the run's own."""
        return {run.truth} if self._is_labelled(run) else {run.truth, self._truth}

    def _has_answer(self, fault: Fault, run: Comparison) -> bool:
        """A wrong program hardly ever prints the right answer, whatever else it prints."""
        if (last := self._last) is None:
            return False
        known = [
            truth for truth in self._truths(run) if truth is self._truth or truth.is_quick(last)
        ]
        return any(truth in self._answered or self._is_stray(truth, last, fault) for truth in known)

    def _is_elsewhere(self, fault: Fault, run: Comparison) -> bool:
        return self._is_stray(run.truth, fault.cycle, fault)

    def _is_stray(self, truth: Timeline, cycle: int, fault: Fault) -> bool:
        """Whether a cycle's total stands anywhere, other than as the number of the faulty cells."""
        count = truth.population(cycle)
        return self._strays[count] > (not fault.total and count == fault.population)
