"""Whether a claim that differs from the truth was surely read as it was meant.

Here the truth can only turn "wrong" into "unreadable". It never makes anything correct.
"""

import re
from collections import Counter

from ..._base.text import digits, quoted
from ..._text.lines import whole
from ..._text.printouts.claims import Misgiving, Printout, Total, Wording
from .comparison import Comparison, Fault
from .timeline import Timeline

NO_CYCLE = "nothing says which cycle this is. Give it with -n."
_SLIP = 2  # cells and a total that differ by more than this may not be meant to agree


class Doubts:
    """`truth` is that in the dimensions that were asked for, and `last` the cycle."""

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
            self._strays.update(map(_count, run.faults))
            self._strays.update(total.value for _, block in run.overrun for total in block.totals)
        # How many totals of each run and style are right, and how many are not.
        self._right = Counter((run, total.style) for run in runs for total in run.counted)
        self._wrong = Counter((r, f.total.style) for r in runs for f in r.faults if f.total)
        self._proven = {
            run for run in runs if sum(c > truth.start.generation for c in run.right_cycles) > 1
        }
        self._answered = {run.truth for run in runs if last in run.counted.values()}
        self._drawn = {run.truth for run in runs if last in run.drawn}

    def about(self, fault: Fault, run: Comparison) -> Misgiving | None:
        """None if the fault is sure."""
        if fault.block.doubt and not fault.total:
            return fault.block.doubt
        if fault.block.is_answer and self._last is None:
            return Misgiving(fault.line, NO_CYCLE)
        if fault.total:
            is_sure = self._is_sure_total(fault, fault.total, run)
            what = f"{quoted(fault.total.text)} does not give the total"
        else:
            is_sure, what = self._are_sure_cells(fault, run), "these are not the cells"
        problem = f"{what} of cycle {digits(fault.cycle)}, but may mean something else."
        return None if is_sure else Misgiving(fault.line, problem)

    def _is_sure_total(self, fault: Fault, total: Total, run: Comparison) -> bool:
        is_drawn, has_answer = fault.cycle in run.drawn, self._has_answer(fault, run)
        if not fault.block.is_answer and (is_drawn or has_answer):
            beside = max(run.truth.start.generation, fault.cycle - 1), fault.cycle + 1
            if total.value in map(run.truth.population, beside):
                return False  # it may be printed on the other side of the step
        right, wrong = self._right[run, total.style], self._wrong[run, total.style]
        if right > wrong and fault.block.cycle is not None:
            return True  # most lines like it are totals
        if total.wording is Wording.PLAIN:
            return self._is_placed(fault, run) or not (has_answer or self._is_elsewhere(fault, run))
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
        return self._strays[count] > (not fault.total and count == _count(fault))


def _count(fault: Fault) -> int:
    return fault.total.value if fault.total else fault.block.population
