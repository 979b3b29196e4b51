"""One reading of a printout beside one history: how far they agree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from ..._base.caching import cached_property
from ..._space import Cell
from .alignment import Alignment, Fit
from .reading.claims import Block, Reading
from .timeline import History, Timeline

# Past this many more cells than are shown, finding the first missing one is not worth listing them.
_MAX_MISSING = 10**6

Numbered = list[tuple[int, Block]]  # by rising cycle


@dataclass
class Fault:
    """With no block, the cycle is not shown at all."""

    cycle: int
    block: Block | None = None
    is_total: bool = False
    align: Callable[[], Alignment] | None = None  # None if far too few cells are shown

    @cached_property
    def alignment(self) -> Alignment | None:
        return self.align() if self.align else None

    @cached_property
    def rough_fit(self) -> Fit | None:
        return self.alignment.best(tries=2) if self.alignment else None

    @cached_property
    def fit(self) -> Fit | None:
        return self.alignment.best() if self.alignment else None


@dataclass
class Outcome:
    reading: Reading
    numbered: Numbered
    fault: Fault | None = None
    drawn: set[int] = field(default_factory=set)  # the cycles whose cells are right
    counted: set[int] = field(default_factory=set)  # and those whose totals are
    rivals: list["Outcome"] = field(default_factory=list)  # other readings that got as far

    @property
    def right(self) -> int:
        return len(self.drawn) + len(self.counted)

    def beats(self, other: "Outcome") -> bool:
        """Whether this is the likelier reading: it is right for longer, or in more cells."""
        if self.fault is None or other.fault is None:
            return other.fault is not None
        if self.right != other.right:
            return self.right > other.right
        ours, theirs = self.fault.rough_fit, other.fault.rough_fit
        return bool(ours and theirs and ours.wrong < theirs.wrong)


def best_numbering(reading: Reading, truth: Timeline, last: int | None) -> Outcome:
    """Compare under each way to tell the cycles that no heading names."""
    best = None
    for cycles in _numberings(reading.blocks, truth, last):
        numbered = sorted(zip(cycles, reading.blocks, strict=True), key=lambda pair: pair[0])
        outcome = compare(reading, numbered, truth, last)
        if outcome.fault is None:
            return outcome
        best = outcome if best is None or outcome.beats(best) else best
    assert best is not None
    lone = reading.blocks[0]
    if last is None and len(reading.blocks) == 1 and lone.cycle is None:
        raise reading.error(lone.line, "nothing says which cycle this is. Give it with -n.")
    return best


def compare(reading: Reading, numbered: Numbered, history: History, last: int | None) -> Outcome:
    outcome = Outcome(reading, numbered)
    shift: Cell = ()
    for cycle, block in numbered:
        if shows_cells(block):
            shown, population = block.population, history.population(cycle)
            if population - shown > _MAX_MISSING:
                outcome.fault = Fault(cycle, block)
                return outcome
            align = partial(_alignment, block, history, cycle, shift)
            if shown != population or not (fit := align().exact()):
                outcome.fault = Fault(cycle, block, align=align)
                return outcome
            shift = fit.shift
            outcome.drawn.add(cycle)
        if block.total is not None:
            if block.total != history.population(cycle):
                outcome.fault = Fault(cycle, block, is_total=True)
                return outcome
            outcome.counted.add(cycle)
    if last is not None and last not in outcome.drawn | outcome.counted:
        outcome.fault = Fault(last)
    return outcome


def _alignment(block: Block, history: History, cycle: int, shift: Cell) -> Alignment:
    return Alignment(block, history.cells(cycle), shift)


def shows_cells(block: Block) -> bool:
    """A heading with nothing under it shows that no cell lives."""
    return bool(block.layers) or block.is_listed or (block.total is None and not block.is_summary)


def _numberings(blocks: list[Block], truth: Timeline, last: int | None) -> Iterator[list[int]]:
    """The true generation of each block, the likeliest way first."""
    first = truth.start.generation
    named = [block.cycle for block in blocks if block.cycle is not None]
    # A program knows nothing of the source's own generation, and counts from 0.
    base = first if named and min(named) < first else 0

    def counted_from(begin: int) -> list[int]:
        cycles: list[int] = []
        for block in blocks:
            if block.is_last and last is not None:
                cycles.append(last)
            elif block.cycle is not None:
                cycles.append(base + block.cycle)
            else:
                cycles.append(cycles[-1] + 1 if cycles else begin)
        return cycles

    plain = sum(not block.is_last for block in blocks)
    if named:
        yield counted_from(first)
    elif last is not None:
        yield counted_from(max(first, last + 1 - plain))
        if plain < len(blocks):
            yield counted_from(first)
        elif plain == 2 and last > first + 1:
            yield [first, last]
        # A loop prints each total, and then the answer is printed again.
        *looped, answer = blocks
        if looped and not answer.has_cells and answer.total == looped[-1].total is not None:
            yield from ([*cycles, last] for cycles in _numberings(looped, truth, last))
    else:
        shown = [block.population if block.total is None else block.total for block in blocks[:4]]
        true = [truth.population(first + cycle) for cycle in range(len(shown) + 1)]
        for skip in sorted((0, 1), key=lambda skip: sum(map(int.__ne__, shown, true[skip:]))):
            yield counted_from(first + skip)
