"""The verdict on a printout.

The text is read without the truth. The truth then chooses among conventions: the order of axes, the
frame, whether cycles count from 0 or 1, and which of two runs is the one in 4-D.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Unpack, cast

from numpy.typing import ArrayLike

from ..._api.pattern import Pattern
from ..._api.universe import Options, Universe, document_of, inside
from ..._base.arguments import generation_count
from ..._base.errors import BadValueError
from ..._base.text import brief, digits, printable
from ..._formats.plain import board
from ..._text import decoding
from ..._text.printouts.assembly import readings
from ..._text.printouts.claims import Expectation, Misgiving, PrintedRun, Printout, Unread
from ..timeline import Timeline
from . import reasons
from .comparison import NO_CYCLE, Comparison, Doubts, Fault, numberings
from .mistakes import usual_mistake
from .reasons import Verdict as Verdict

_EXERCISE_CYCLES = 6  # which are run in the given dimensions, however many those are


@dataclass
class Interpretation:
    """One reading of a printout, with each run under the convention that suits it best."""

    printout: Printout
    runs: list[Comparison]
    rivals: list["Interpretation"] = field(default_factory=list)  # other readings that did as well

    @property
    def right(self) -> int:
        return sum(len(run.right_cycles) for run in self.runs)

    def versions_of(self, run: Comparison) -> list[Comparison]:
        """One of the runs, and the same under the rival readings."""
        at = self.runs.index(run)
        alike = (other for other in self.rivals if len(other.runs) == len(self.runs))
        return [run, *(other.runs[at] for other in alike)]


class Checker:
    """`extent` is the size of the source as drawn."""

    def __init__(
        self, start: Universe, generations: int | None, extent: tuple[int, ...] | None = None
    ) -> None:
        self.truth = Timeline(start)
        self._generations = None if generations is None else generation_count(generations)
        self._last = None if self._generations is None else start.generation + self._generations
        self._extent = extent
        self._truths: dict[int, Timeline | None] = {start.dimensions: self.truth}

    def reading(self, text: str, origin: str) -> Interpretation:
        """The first reading that is all right, or else the one that is right in most."""
        start = self.truth.start
        expected = Expectation(origin, start.dimensions, start.rule.states, self._generations)
        found: list[Interpretation] = []
        for printout in readings(_unframed(decoding.clean(text), origin), expected):
            found.append(reading := Interpretation(printout, list(self._runs(printout))))
            if reading.right and all(run.is_right for run in reading.runs):
                if len(found) == 1 or len(printout.unread) <= len(found[0].printout.unread):
                    return reading
                found.pop()  # it is right only by leaving out what the usual reading read
        best = max(found, key=lambda reading: reading.right)
        alike = (best.right, best.printout.is_unusual)
        rivals = [other for other in found if (other.right, other.printout.is_unusual) == alike]
        best = min(rivals, key=_distance) if len(rivals) > 1 else best
        best.rivals = [other for other in rivals if other is not best]
        return best

    def verdict(self, reading: Interpretation, strict: bool = True) -> Verdict:
        """It raises if there is nothing to compare, or what seems wrong may have been misread."""
        printout, runs = reading.printout, reading.runs
        own = [run for run in runs if run.truth is self.truth]
        far = [self._too_far(run, cycle, block.line) for run in runs for cycle, block in run.far]
        unread = sorted([line for line in printout.unread if line.may_hold_data] + far)
        suspect = None  # the run that a usual mistake may explain
        if blame := self._blame(reading):
            fault, suspect = blame
            if (verdict := reasons.faulty(fault, suspect, is_alone=len(own) == len(runs))) is None:
                raise _unreadable(printout, fault.line, "this cycle shows some cells twice.")
        elif not any(run.numbered for run in runs):
            raise _nothing_to_compare(printout, unread)
        elif any(self._last in (None, *run.right_cycles) for run in own):
            word = "unreadable" if strict and unread else "correct"
            verdict = Verdict(word, reasons.all_right(runs, unread, strict))
        elif unread:
            raise _unreadable(printout, unread[-1].line, unread[-1].reason)
        else:
            verdict = reasons.missing(runs, self._last, self.truth)
            suspect = own[-1] if own else None
        mistake = suspect and usual_mistake(reading.versions_of(suspect), self._last, self._extent)
        sentences = [verdict.message, *([f"Likely cause: {mistake.words}"] if mistake else [])]
        if verdict.verdict == "wrong":
            sentences += reasons.passed_over(unread)
        return replace(
            verdict,
            message="\n".join(sentences + reasons.remarks(printout, own, self._last)),
            notices=reasons.notices(printout, self.truth.start),
            passed_over=tuple(dict.fromkeys(line.line for line in unread)),
            mistake=mistake.name if mistake else None,
        )

    def _runs(self, printout: Printout) -> Iterator[Comparison]:
        is_alone, first = len(printout.runs) == 1, self.truth.start.generation
        labels = [block.cycle for block in printout.blocks() if block.cycle is not None]
        highest = max(labels) + first * (min(labels) < first) if labels else None
        are_labelled = len({run.dimensions for run in printout.runs} - {None}) > 1
        granted = first + _EXERCISE_CYCLES if self._last is None else self._last
        has_first_part = False
        for run in printout.runs:
            counts = self._dimensions(run, has_first_part)
            if is_alone and not _has_own_dimensions(run, printout):
                counts = [self.truth.start.dimensions]
            elif is_alone or (are_labelled and run.dimensions):
                counts = counts[:1]
            if not (truths := list(filter(None, map(self._truth_in, counts)))):
                problem = f"the source cannot be run in {counts[0]} dimensions."
                printout.unread.append(Unread(run.blocks[0].line, f"{counts[0]}-D", True, problem))
                continue
            last = self._last
            if last is None and not is_alone and all(block.is_answer for block in run.blocks):
                last = highest  # an answer that stands apart belongs to the other runs' last cycle
            ways = (
                Comparison(run, truth, numbered, self._last, granted if truth is self.truth else -1)
                for truth in truths
                for numbered in numberings(run, first, last, is_alone)
            )
            best = _best(ways, self._last)
            has_first_part |= best.truth.start.dimensions == 3 and any(
                cycle == self._last or run.blocks[0].cycle is not None for cycle, _ in best.numbered
            )
            yield best

    def _dimensions(self, run: PrintedRun, has_first_part: bool) -> list[int]:
        """Those that a run may be in, the likeliest first. The puzzle has a part in 3 and in 4."""
        own = self.truth.start.dimensions
        parts = [] if own not in (3, 4) else [4, 3] if has_first_part else [own, 3, 4]
        return list(dict.fromkeys(filter(None, [run.dimensions, *parts, own])))

    def _truth_in(self, dimensions: int) -> Timeline | None:
        if dimensions not in self._truths:
            self._truths[dimensions] = self.truth.in_dimensions(dimensions)
        return self._truths[dimensions]

    def _too_far(self, run: Comparison, cycle: int, line: int) -> Unread:
        name = f"cycle {brief(cycle)}"
        problem = f"{name} would take long to run. To run it all the same, give it with -n."
        if run.truth is not self.truth:
            problem = f"{name} would take long in {run.truth.start.dimensions} dimensions."
        elif self._generations is not None:
            problem = f"the program ran past -n {digits(self._generations)}, to {name}."
        return Unread(line, name, True, problem)

    def _blame(self, reading: Interpretation) -> tuple[Fault, Comparison] | None:
        """The first fault that is sure. It raises if there are faults, and none is."""
        printout, last = reading.printout, self._last
        runs = sorted(reading.runs, key=lambda run: run.truth is not self.truth)
        if all(run.is_right for run in runs):
            return None
        blocks = [block for block in printout.blocks() if block.has_claims]
        is_headed = any(block.cycle is not None or block.is_start for block in blocks)
        is_known = is_headed or any(run.drawn for run in runs)
        cycles = sum(not block.is_answer for block in blocks)
        if last is None and not is_known and cycles <= len(runs):
            raise printout.error(blocks[0].line, NO_CYCLE)
        doubts = Doubts(printout, runs, self.truth, last)
        found: list[Misgiving] = []
        for run in runs:
            for fault in run.faults:
                doubt = doubts.about(fault, run)
                # What has no heading is counted from the lines above, and so shares their doubt.
                if doubt is None and (fault.block.is_placed or not found):
                    return fault, run
                found += [doubt] if doubt else []
            for _, block in run.overrun[:1]:
                problem = f"the program ran past -n {digits(self._generations or 0)}"
                found.append(Misgiving(block.line, f"{problem}, or this is no cycle."))
        raise _unreadable(printout, *found[0])


def _has_own_dimensions(run: PrintedRun, printout: Printout) -> bool:
    """Whether only a label shows what a lone run is in. "2-D" may be said of the input."""
    is_labelled = printout.names_dimensions and (run.dimensions or 0) > 2
    return is_labelled and not any(block.has_cells for block in run.blocks)


def _best(comparisons: Iterable[Comparison], last: int | None) -> Comparison:
    """One that is all right and reaches the last cycle, or else the one that is right in most."""
    found = []
    for comparison in comparisons:
        if comparison.is_right and not comparison.far and last in (None, *comparison.right_cycles):
            return comparison
        found.append(comparison)
    if found[0].is_right:
        return found[0]
    return max(found, key=lambda way: (way.is_right and not way.far, len(way.right_cycles)))


def _distance(reading: Interpretation) -> int:
    """About how many cells differ where the first ones do."""
    for run in reading.runs:
        for fault in run.faults:
            alignment = fault.alignment(run.truth)
            return alignment.best(tries=2).wrong if alignment else 0
    return 0


def _unframed(text: str, origin: str) -> str:
    """A board of the challenge, as a picture on the same lines."""
    if not board.recognises(text) or re.search(r"(?m)^[.#]*\.[.#]*$", text):
        return text
    board.read(text, origin)  # for its errors
    rows = (re.fullmatch(r"\s*#([ *]+)#\s*", line) for line in text.split("\n"))
    return "\n".join(row[1].replace(" ", ".") if row else "" for row in rows)


def _unreadable(printout: Printout, line: int, problem: str) -> BadValueError:
    has_advice = "with -n" in problem or "'After 2 cycles'" in problem
    return printout.error(line, problem + f" {reasons.FORM}" * (not has_advice))


def _nothing_to_compare(printout: Printout, unread: list[Unread]) -> BadValueError:
    if unread:
        problem = f"{unread[0].reason} So there is nothing to compare."
        return _unreadable(printout, unread[0].line, problem)
    return BadValueError(f"{printable(printout.origin)} has nothing to compare. {reasons.FORM}")


def check(
    source: Universe | str | Pattern | ArrayLike,
    printout: str,
    *,
    generations: int | None = None,
    strict: bool = True,
    **options: Unpack[Options],
) -> Verdict:
    """Judge the text that a program printed for `source`, with the keywords of `Universe`.

    `generations` is how many cycles the printout must reach. Unless `strict` is false, one with a
    line that may hold data and was not read is not correct. A universe is left as it is.
    """
    if not isinstance(printout, str):
        raise BadValueError("check() takes the printout's text. Read the file first.")
    if isinstance(source, Universe):
        options = cast(Options, inside(source).resources) | options
    document = document_of(source, options.get("rule"))
    checker = Checker(Universe(document, **options), generations, document.extent)
    return checker.verdict(checker.reading(printout, "The printout"), strict)
