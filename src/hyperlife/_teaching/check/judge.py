"""Choose the reading of a printout that fits the truth best, and give the verdict on it."""

from dataclasses import dataclass, replace

from ..._api.universe import Universe
from ..._base.errors import BadValueError
from ..._base.text import digits, generation_count, quoted
from . import reasons
from .comparison import Outcome, best_numbering
from .reading import Reader, readers
from .reading.claims import Doubt, Passed, Question, Reading
from .reading.roles import Guess
from .timeline import Timeline


@dataclass(frozen=True)
class Verdict:
    """True if the printout is right. Otherwise `cycle` and, if one is to blame, `cell` are set."""

    correct: bool
    message: str
    cycle: int | None = None
    cell: tuple[int, ...] | None = None
    neighbours: int | None = None  # of `cell`, one cycle earlier
    notices: tuple[str, ...] = ()
    passed_over: tuple[int, ...] = ()  # the lines that were not compared, but may hold data
    mistake: str | None = None  # the usual mistake that explains the printout

    def __bool__(self) -> bool:
        return self.correct

    def __str__(self) -> str:
        return self.message


class Judge:
    """`extent` is the size of the source as drawn. Cycles past `horizon` are passed over."""

    def __init__(
        self,
        start: Universe,
        generations: int | None,
        extent: tuple[int, ...] | None = None,
        horizon: int | None = None,
    ) -> None:
        self.truth = Timeline(start)
        self._generations = None if generations is None else generation_count(generations)
        self._last = None if self._generations is None else start.generation + self._generations
        self._extent, self._horizon = extent, horizon

    def verdict(self, text: str, origin: str) -> Verdict:
        return self.explained(self.outcome(text, origin))

    def outcome(self, text: str, origin: str) -> Outcome:
        """It raises if the text cannot be read, or seems wrong where it may have been misread."""
        start = self.truth.start
        question = Question(origin, start.dimensions, start.rule.states, self._generations)
        best, wrong, errors = None, [], []
        for reader, guesses in readers(text, question):
            try:
                outcome = self._with_guesses(reader, guesses)
            except BadValueError as error:
                errors.append(error)
                continue
            if outcome.fault is None:
                return outcome
            wrong.append(outcome)
            best = outcome if best is None or outcome.beats(best) else best
        if best is None:
            raise errors[0]
        if doubt := _doubt(best):
            raise best.reading.error(*doubt)
        close = (other for other in wrong if other is not best and other.right == best.right)
        best.rivals = [other for other in close if not _doubt(other)]
        return best

    def explained(self, outcome: Outcome) -> Verdict:
        mistake = None
        if outcome.fault is not None:
            from .mistakes import usual_mistake

            readings = [outcome, *outcome.rivals]
            found = usual_mistake(readings, self.truth, self._last, self._extent)
            mistake, outcome = found or (None, outcome)
        reading, fault = outcome.reading, outcome.fault
        unsure = [line for line in reading.passed if line.may_hold_data]
        notices = reasons.notices(reading, self.truth.start)
        passed_over = tuple(dict.fromkeys(line.line for line in unsure))
        closing = [words for words in (reasons.passed_over(unsure), reading.remark) if words]
        if fault is None:
            opening = reasons.all_right(outcome.drawn, outcome.counted, is_whole=not unsure)
            message = "\n".join([opening, *closing])
            return Verdict(True, message, notices=notices, passed_over=passed_over)

        problem = reasons.problem(fault, self.truth)
        lines = [f"Wrong in cycle {digits(fault.cycle)}: {problem.words}"]
        lines += [f"Likely cause: {mistake.words}"] if mistake else []
        return Verdict(
            False,
            "\n".join(lines + closing),
            fault.cycle,
            problem.cell,
            problem.neighbours,
            notices,
            passed_over,
            mistake.name if mistake else None,
        )

    def _with_guesses(self, reader: Reader, guesses: list[Guess]) -> Outcome:
        """Believe the first guess whose first numbers are right, or else none."""
        failed: list[tuple[Guess, Outcome]] = []
        errors = []
        for guess in guesses:
            try:
                outcome = self._compared(reader(guess))
            except BadValueError as error:
                errors += [error] if guess.is_firm else []
                continue
            fault = outcome.fault
            if not (fault and fault.block and fault.is_total):
                return outcome
            if fault.block.total_line > max(guess.trial):
                return outcome
            failed.append((guess, outcome))
        if answers := [outcome for guess, outcome in failed if guess.is_answer]:
            return answers[0]
        firm = [outcome for guess, outcome in failed if guess.is_firm]
        likeliest = max(firm, key=lambda o: (len(o.counted), -len(o.numbered)), default=None)
        try:
            outcome = self._compared(reader(None))
        except BadValueError as error:
            if likeliest is None:
                raise [*errors, error][0] from None
            return likeliest
        return likeliest if likeliest and likeliest.beats(outcome) else outcome

    def _compared(self, reading: Reading) -> Outcome:
        if (horizon := self._horizon) is not None:
            kept = []
            for index, block in enumerate(reading.blocks):
                if block.cycle is None and not block.is_last:
                    is_late = index > horizon
                else:
                    is_late = not block.is_last and (block.cycle or 0) > horizon
                if is_late:
                    reading.passed.append(Passed(block.line, "a later cycle", True))
                else:
                    kept.append(block)
            reading.blocks = kept
            if not kept:
                raise reading.error(
                    reading.passed[-1].line, f"this is far past cycle {self._generations}."
                )
        outcome = best_numbering(reading, self.truth, self._last)
        if outcome.fault and self._last is not None and (part := self._own_part(reading)):
            alone = best_numbering(part, self.truth, self._last)
            return outcome if outcome.right and alone.fault else alone
        return outcome

    def _own_part(self, reading: Reading) -> Reading | None:
        """Two totals and no more may be the puzzle's answers: in 3-D, then a far larger in 4-D."""
        blocks, part = reading.blocks, self.truth.start.dimensions - 3
        if (
            len(blocks) != 2
            or part not in (0, 1)
            or any(b.has_cells or b.is_headed for b in blocks)
        ):
            return None
        if 3 * (blocks[0].total or 0) > (blocks[1].total or 0):
            return None
        other = Passed(blocks[1 - part].total_line, digits(blocks[1 - part].total or 0), True)
        return replace(reading, blocks=[blocks[part]], passed=[*reading.passed, other])


def _doubt(outcome: Outcome) -> Doubt | None:
    fault = outcome.fault
    assert fault is not None
    if fault.block is not None:
        return None if fault.is_total else fault.block.doubt
    end = outcome.numbered[-1][1]
    for line in outcome.reading.passed:
        if line.may_hold_data and line.line > max(end.line, end.total_line):
            problem = f"{quoted(line.text)} could not be read, and no other line shows cycle"
            return Doubt(line.line, f"{problem} {digits(fault.cycle)}.")
    return None
