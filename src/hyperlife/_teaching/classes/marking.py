"""Check what each student handed in. Files are only read: nothing is run."""

import os
import signal
import stat
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..._base.errors import BadValueError, HyperlifeError
from ..._base.files import file_error
from ..._base.text import digits, printable
from ..._base.threads import default_threads
from ..._text import decoding
from ..._text.sheets import text_of
from ..check.comparison import Outcome, compare
from ..check.judge import Judge
from ..check.reasons import PARTLY_READ
from .key import Key, Student, is_input, read_input, read_key
from .names import Owners

VERDICTS = ("correct", "wrong", "unreadable", "missing")
_MAX_BYTES = 32 * 2**20
_STUDENTS_A_PROCESS, _STUDENTS_A_BATCH, _MAX_PROCESSES = 50, 8, 8
_PROGRAMS = {
    *(".py", ".pyc", ".ipynb", ".java", ".class", ".jar", ".c", ".cc", ".cpp", ".h", ".cs", ".rs"),
    *(".go", ".js", ".ts", ".rb", ".hs", ".jl", ".kt", ".m", ".r", ".sh", ".bat", ".exe", ".php"),
}


class Mark(NamedTuple):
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


class Marked(NamedTuple):
    marks: list[Mark]
    strays: list[str]  # the files that match no name


def mark(folder: Path, submissions: Path, strict: bool) -> Marked:
    key = read_key(folder)
    owners = Owners(student.stem for student in key.students)
    files: dict[int | None, list[Path]] = defaultdict(list)
    try:
        for name in sorted(os.listdir(submissions)):
            if not name.startswith(".") and name.lower() not in ("thumbs.db", "desktop.ini"):
                files[owners.of(name)].append(submissions / name)
    except OSError as error:
        raise file_error(error, "read", submissions) from None
    marker = _Marker(folder, key, strict)
    handed = [files[index] for index in range(len(key.students))]
    marks = _in_processes(marker, key.students, handed) if _is_long_job(handed) else []
    marks += map(marker.mark, key.students[len(marks) :], handed[len(marks) :])
    return Marked(marks, [path.name for path in files[None]])


def _is_long_job(handed: list[list[Path]]) -> bool:
    return sum(map(bool, handed)) >= 2 * _STUDENTS_A_PROCESS and default_threads() > 1


def _in_processes(
    marker: "_Marker", students: Sequence[Student], handed: list[list[Path]]
) -> list[Mark]:
    """The first marks: all of them, unless a process cannot start or is killed."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    marks: list[Mark] = []
    count = min(default_threads(), len(students) // _STUDENTS_A_PROCESS, _MAX_PROCESSES)
    with suppress(OSError, NotImplementedError, BrokenExecutor):
        pool = ProcessPoolExecutor(count, initializer=_leave_signals_to_parent)
        try:
            for row in pool.map(marker.mark, students, handed, chunksize=_STUDENTS_A_BATCH):
                marks.append(row)
        finally:
            pool.shutdown(cancel_futures=True)
    return marks


def _leave_signals_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.SIG_DFL)


class _Marker:
    def __init__(self, folder: Path, key: Key, strict: bool) -> None:
        self._folder, self._task, self._strict = folder, key.task, strict
        self._by_answer = {student.answer: student for student in key.students}

    def mark(self, student: Student, paths: list[Path]) -> Mark:
        """Of several files, a wrong one counts before a correct one."""
        if not paths:
            return Mark(student.name, "missing", message=f"There is no file {student.stem}.*")
        marks = [self._mark_file(student, path) for path in paths]
        chosen = min(marks, key=lambda m: ("wrong", "correct", "unreadable").index(m.verdict))
        if others := [f"{m.file} ({m.verdict})" for m in marks if m is not chosen]:
            return chosen._replace(message=f"{chosen.message} Also: {', '.join(others)}.")
        return chosen

    def _mark_file(self, student: Student, path: Path) -> Mark:
        origin = printable(path.name)
        try:
            judge = self._judge(student)
            text = _printout(path, origin)
            if self._task.cycles and is_input(self._folder, student, text):
                raise BadValueError(f"{origin} is the input itself, not what a program printed.")
            outcome = judge.outcome(text, origin)
            verdict = judge.explained(outcome)
            owner, note = self._other_owner(student, outcome)
        except HyperlifeError as error:
            return Mark(student.name, "unreadable", message=str(error), file=path.name)
        except Exception as error:  # one file must not cost the marks of the rest
            message = f"{origin} could not be checked: {type(error).__name__}."
            return Mark(student.name, "unreadable", message=message, file=path.name)
        word = "correct" if verdict else "wrong"
        if verdict and verdict.passed_over and self._strict:
            word = "unreadable"
        message = " ".join([*verdict.message.split("\n"), note]).strip()
        return Mark(student.name, word, verdict.cycle, message, path.name, owner)

    def _judge(self, student: Student) -> Judge:
        start, cycles = read_input(self._folder, student), self._task.cycles
        # A file may name any cycle, and running to it could take for ever.
        horizon = cycles + max(4, cycles // 2)
        return Judge(self._task.universe(start), cycles, start.extent, horizon)

    def _other_owner(self, student: Student, outcome: Outcome) -> tuple[str, str]:
        """Whose input a wrong printout is right for, and a note that says so."""
        ends = [block for cycle, block in outcome.numbered if cycle == self._task.cycles]
        if outcome.fault is None or not ends:
            return "", ""
        answer = ends[-1].population if ends[-1].total is None else ends[-1].total
        other = self._by_answer.get(answer, student)
        if other is student:
            return "", ""
        if len(outcome.numbered) == 1 and not ends[0].has_cells:
            return other.name, (
                f"The answer {digits(answer)} belongs to the input of {other.name}, "
                "which may be chance."
            )
        try:
            truth = self._judge(other).truth
        except HyperlifeError:
            return "", ""
        if compare(outcome.reading, outcome.numbered, truth, None).fault is not None:
            return "", ""
        return other.name, f"The whole printout is right for the input of {other.name}."


def _printout(path: Path, origin: str) -> str:
    try:
        status = path.lstat()
    except OSError as error:
        raise file_error(error, "read", path.name) from None
    if not stat.S_ISREG(status.st_mode):
        raise BadValueError(f"{origin} is a folder or a link, not a plain file.")
    if path.suffix.lower() in _PROGRAMS:
        raise BadValueError(f"{origin} is a program, and none is run. Hand in what it prints.")
    too_large = BadValueError(f"{origin} is past the limit of 32 MiB.")
    if status.st_size > _MAX_BYTES:
        raise too_large
    if len(data := decoding.unpacked(decoding.file_bytes(path, origin), origin)) > _MAX_BYTES:
        raise too_large
    return text_of(data, origin)
