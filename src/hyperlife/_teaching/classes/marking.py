"""Check what each student handed in. Files are only read: nothing is run."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..._analysis.workers import Batch, in_order, open_workers
from ..._base.errors import BadValueError, HyperlifeError
from ..._base.files import check_spares_inputs
from ..._base.text import digits, printable
from ..._base.threads import Pause, thread_count
from ..check.checker import Checker, Interpretation
from ..check.comparison import Comparison, compared
from ..check.reasons import PARTLY_READ
from .key import Key, Student, class_files, is_input, read_input, read_key
from .submissions import Owners, Submissions

VERDICTS = ("correct", "wrong", "unreadable", "missing")
_STUDENTS_A_PROCESS, _MAX_PROCESSES = 50, 8

_Handed = tuple[Student, list[str]]  # a student, and the names of their files


class StudentMark(NamedTuple):
    """One row of the sheet."""

    name: str
    verdict: str
    cycle: int | None = None  # the first wrong one
    message: str = ""
    file: str = ""
    answer_of: str = ""  # the student whose input has this answer

    @property
    def is_partly_read(self) -> bool:
        return self.verdict == "correct" and self.message.startswith(PARTLY_READ)


class Marking(NamedTuple):
    marks: list[StudentMark]
    notices: list[str]  # on the files that were given to nobody


def mark(folder: Path, handed_in: Path, output: Path, strict: bool) -> Marking:
    """`output` is where the marks will go. It may hold earlier marks, but no file that is read."""
    key = read_key(folder)
    with closing(Submissions(handed_in)) as submissions:
        names = [name for name in submissions.names() if not _holds_marks(handed_in / name, output)]
        check_spares_inputs(output, [*class_files(folder, key), *submissions.paths(names)])
    owners = Owners(key.students)
    files, notices = defaultdict(list), []
    for name in names:
        fits = sorted(owners.of(name))
        if len(fits) == 1:
            files[fits[0]].append(name)
        elif fits:
            either = " or ".join(key.students[at].name for at in fits)
            notices.append(f"{name} may be from {either}, and was not marked. Rename it.")
        else:
            notices.append(f"{name} matches no name.")
    marker = _Marker(folder, key, handed_in, strict)
    handed = [(student, files.get(at, [])) for at, student in enumerate(key.students)]
    count = min(thread_count(None), len(files) // _STUDENTS_A_PROCESS, _MAX_PROCESSES)
    if count < 2:
        return Marking(marker.marks(handed, int), notices)

    def batch_of(start: int, stop: int) -> Batch[list[StudentMark]]:
        return partial(marker.marks, handed[start:stop])

    with closing(open_workers(count, None, processes=True)) as workers:
        batches = in_order(workers, batch_of, 0, len(handed))
        return Marking([row for rows in batches for row in rows], notices)


def _holds_marks(path: Path, output: Path) -> bool:
    if path.name != output.name or not path.is_file():
        return False
    with open(path, "rb") as stream:
        return b",".join(map(str.encode, StudentMark._fields)) in stream.readline(100)


class _Marker:
    def __init__(self, folder: Path, key: Key, handed_in: Path, strict: bool) -> None:
        self._folder, self._task, self._handed_in, self._strict = (
            folder,
            key.task,
            handed_in,
            strict,
        )
        self._by_answer = {student.answer: student for student in key.students}

    def marks(self, handed: Sequence[_Handed], pause: Pause) -> list[StudentMark]:
        with closing(Submissions(self._handed_in)) as submissions:
            return [self._mark(student, names, submissions) for student, names in handed]

    def _mark(self, student: Student, names: list[str], submissions: Submissions) -> StudentMark:
        """Of several files, a wrong one counts before a correct one."""
        if not names:
            return StudentMark(
                student.name, "missing", message=f"There is no file {student.stem}.*"
            )
        marks = [self._mark_file(student, name, submissions) for name in names]
        chosen = min(marks, key=lambda m: ("wrong", "correct", "unreadable").index(m.verdict))
        if others := [f"{m.file} ({m.verdict})" for m in marks if m is not chosen]:
            return chosen._replace(message=f"{chosen.message} Also: {', '.join(others)}.")
        return chosen

    def _mark_file(self, student: Student, name: str, submissions: Submissions) -> StudentMark:
        origin = printable(name)
        try:
            checker, text = self._checker(student), submissions.printout(name)
            if self._task.cycles and is_input(self._folder, student, text):
                raise BadValueError(f"{origin} is the input itself, not what a program printed.")
            reading = checker.reading(text, origin)
            verdict = checker.verdict(reading, self._strict)
            is_wrong = verdict.verdict == "wrong"
            owner, note = self._other_owner(student, reading) if is_wrong else ("", "")
        except HyperlifeError as error:
            return StudentMark(student.name, "unreadable", message=_one_line(str(error)), file=name)
        except Exception as error:  # one file must not cost the marks of the rest
            message = f"{origin} could not be checked: {type(error).__name__}."
            return StudentMark(student.name, "unreadable", message=message, file=name)
        message = _one_line(f"{verdict.message} {note}")
        return StudentMark(student.name, verdict.verdict, verdict.cycle, message, name, owner)

    def _checker(self, student: Student) -> Checker:
        start = read_input(self._folder, student)
        return Checker(self._task.universe(start), self._task.cycles, start.extent)

    def _other_owner(self, student: Student, reading: Interpretation) -> tuple[str, str]:
        """Whose input a wrong printout is right for, and a note that says so."""
        own = [run for run in reading.runs if run.truth.start.dimensions == self._task.dimensions]
        numbered = [pair for run in own for pair in run.numbered]
        ends = [block for cycle, block in numbered if cycle == self._task.cycles]
        if not ends:
            return "", ""
        answer = ends[-1].totals[0].value if ends[-1].totals else ends[-1].population
        other = self._by_answer.get(answer, student)
        if other == student:
            return "", ""
        if len(numbered) == 1 and not ends[0].has_cells:
            return other.name, (
                f"The answer {digits(answer)} belongs to the input of {other.name}, "
                "which may be chance."
            )
        try:
            truth = self._checker(other).truth
        except HyperlifeError:
            return "", ""
        if not compared(Comparison(own[0].run, truth, numbered)).is_right:
            return "", ""
        return other.name, f"The whole printout is right for the input of {other.name}."


def _one_line(message: str) -> str:
    return message.replace("\n", " ").strip()
