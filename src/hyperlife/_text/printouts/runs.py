"""What only a whole run shows: where it ends, which total is its answer, and which are rivals."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from .claims import CycleBlock, Expectation, PrintedRun, Printout, Total, Unread, Wording


def finished(printout: Printout, expected: Expectation) -> Printout:
    """With one total to a block, and no run that claims nothing."""
    if not expected.is_plain:
        runs = [part for run in printout.runs for part in _split_at_new_axes(run)]
        runs = [part for run in runs for part in _halved(run, expected)]
        runs = [part for run in runs for part in _with_answer(run, expected)]
        for run in runs:
            _mark_extinction(run, printout.unread)
        printout.runs = [run for run in runs if run.has_claims]
    for block in printout.blocks():
        printout.unread += [Unread(total.line, total.text) for total in _drop_rivals(block)]
    printout.unread = sorted(set(printout.unread))
    return printout


def _split_at_new_axes(run: PrintedRun) -> Iterator[PrintedRun]:
    """Cells in 3-D and then in 4-D are two runs. Those whose last axis varies have it for sure."""
    deep = [(at, block) for at, block in enumerate(run.blocks) if block.axes > 2]
    cuts = [at for (_, above), (at, block) in pairwise(deep) if block.axes != above.axes]
    for start, stop in pairwise([0, *cuts, len(run.blocks)]):
        part = PrintedRun(run.blocks[start:stop], None if start else run.dimensions)
        spread = (b.axes for b in part.blocks if len({layer[-1:] for layer in b.layers}) > 1)
        if len(part.blocks) > 1:
            part.dimensions = part.dimensions or next(spread, None)
        yield part


def _may_have_parts(expected: Expectation) -> bool:
    return expected.generations is not None and expected.dimensions in (3, 4)


def _halved(run: PrintedRun, expected: Expectation) -> list[PrintedRun]:
    """Twice as many totals as cycles, and nothing else, are the puzzle's two parts."""
    half, odd = divmod(len(run.blocks), 2)
    cycles = expected.generations or 0
    is_double = not odd and cycles <= half <= cycles + 2 < 2 * half and _may_have_parts(expected)
    if is_double and not any(block.is_placed or block.has_cells for block in run.blocks):
        return [PrintedRun(run.blocks[:half]), PrintedRun(run.blocks[half:])]
    return [run]


def _with_answer(run: PrintedRun, expected: Expectation) -> list[PrintedRun]:
    """A last total that no loop printed is the answer, and two such are those of the two parts."""
    totals = [total for block in run.blocks for total in block.totals]
    if not totals or run.blocks[-1].is_answer:
        return [run]
    closing = [total for total in totals if total.style == totals[-1].style]
    framed = [block for block in run.blocks if block.is_placed or block.has_cells]
    end = max([0, *(b.line for b in framed), *(r.line for b in framed[-1:] for r in b.rows())])
    if closing != totals[-len(closing) :] or closing[0].line <= end:
        return [run]
    if len(closing) > 1 + _may_have_parts(expected):
        return [run]
    if expected.generations is None and len(framed) < 2:
        return [run]
    if framed and _heads_only(framed, closing):
        return [run]
    for block in run.blocks:
        block.totals = [total for total in block.totals if total not in closing]
    run.blocks = [block for block in run.blocks if block.is_placed or block.has_claims]
    *first, last = (CycleBlock(total.line, totals=[total]) for total in closing)
    last.is_answer = True
    if first:
        return [run, PrintedRun(first), PrintedRun([last])]
    run.blocks.append(last)
    return [run]


def _heads_only(blocks: list[CycleBlock], closing: list[Total]) -> bool:
    """Whether the last heading is there for these totals, and does not just show progress."""
    *others, last = blocks
    numbered = [block for block in others if block.cycle is not None]
    is_progress = numbered and not any(block.has_claims for block in numbered)
    is_for_them = not last.has_cells and last.totals == closing
    return (last.cycle is not None or last.is_start) and is_for_them and not is_progress


def _mark_extinction(run: PrintedRun, unread: list[Unread]) -> None:
    """Last headings with nothing under them, after others with cells, say that no cell lives."""
    drawn = {block.heading for block in run.blocks if block.cycle and block.has_cells}
    last_words = max((words.line for words in unread), default=0)
    for block in reversed(run.blocks):
        if block.has_claims or block.settings or block.line <= last_words:
            return
        block.is_listed = block.is_inferred = block.heading in drawn


def _drop_rivals(block: CycleBlock) -> list[Total]:
    """Keep the total that is worded most plainly, if there is one such. Return the others."""
    totals = block.totals
    if len({total.value for total in totals}) == 1 and len(block.layers) < 2:
        block.totals = [max(totals, key=lambda total: total.wording)]
        return []
    counts = Counter(total.style for total in totals)
    single = [total for total in totals if counts[total.style] == 1]  # the others count layers
    best = max(single, key=lambda total: total.wording, default=None)
    rivals = [total for total in single if best and total.value != best.value]
    if best is None or any(total.wording == best.wording for total in rivals):
        block.totals = []
        return totals
    block.totals = [best]
    if rivals:
        best.wording = min(best.wording, Wording.VAGUE)
    return [total for total in totals if total in rivals or counts[total.style] > 1]
