"""One run of a printout beside the truth, under each way to count its cycles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from ..._base.lazy import cached_property
from ..._space import Cell
from ..._text.printouts.claims import CycleBlock, PrintedRun, Total
from ..._text.printouts.phrases import has_word
from .alignment import Alignment, Fit
from .timeline import Evolution, Timeline

# Past this many more cells than are shown, finding the first missing one is not worth listing them.
_MAX_MISSING = 10**6

Numbered = list[tuple[int, CycleBlock]]  # each block with its true generation


@dataclass(eq=False)
class Fault:
    """The block's cells are not those of the cycle, or else its total is not."""

    cycle: int
    block: CycleBlock
    total: Total | None = None
    align: Callable[[], Alignment] | None = None  # None if far too few cells are shown

    @property
    def line(self) -> int:
        return (self.total or self.block).line

    @cached_property
    def alignment(self) -> Alignment | None:
        return self.align() if self.align else None

    @cached_property
    def rough_fit(self) -> Fit | None:
        return self.alignment.best(tries=2) if self.alignment else None


@dataclass(eq=False)
class Comparison:
    run: PrintedRun
    truth: Timeline
    numbered: Numbered
    far: Numbered = field(default_factory=list)  # too far to run, and so not compared
    overrun: Numbered = field(default_factory=list)  # with no heading, and past the last cycle
    faults: list[Fault] = field(default_factory=list)
    drawn: set[int] = field(default_factory=set)  # the cycles whose cells are right
    counted: dict[Total, int] = field(default_factory=dict)  # the right totals, with their cycles

    @property
    def is_right(self) -> bool:
        return not (self.faults or self.overrun)

    @property
    def right_cycles(self) -> list[int]:
        return [*self.drawn, *self.counted.values()]


def compared(comparison: Comparison, history: Evolution | None = None) -> Comparison:
    """Every claim is compared: one that is wrong is never set aside for one that is right."""
    history = history or comparison.truth
    shift: Cell = ()
    for cycle, block in comparison.numbered:
        population = history.population(cycle)
        if block.has_cells:
            shown, align = block.population, partial(_alignment, block, history, cycle, shift)
            if shown == population and (fit := align().exact()):
                shift = fit.shift
                comparison.drawn.add(cycle)
            else:
                is_listable = population - shown <= _MAX_MISSING
                comparison.faults.append(Fault(cycle, block, None, align if is_listable else None))
        for total in block.totals:
            if total.value == population:
                comparison.counted[total] = cycle
            else:
                comparison.faults.append(Fault(cycle, block, total))
    return comparison


def _alignment(block: CycleBlock, history: Evolution, cycle: int, shift: Cell) -> Alignment:
    return Alignment(block, history.cells(cycle), shift)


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
    is_above_step = has_word("opening", words) or (is_loop and labels[0] == 1)
    if is_above_step and labels[0] > 0 and "after" not in words:
        offsets.append(-1)
    return offsets
