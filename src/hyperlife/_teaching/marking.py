"""Find what each student handed in, and check it. Files are only read: nothing is run."""

import os
import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from .._analysis.workers import Batch, in_order, open_workers
from .._base.errors import BadValueError, HyperlifeError
from .._base.files import check_spares_inputs, file_error
from .._base.text import digits, printable
from .._base.threads import Pause, thread_count
from .._formats.plain import picture
from .._text import decoding
from .._text.sheets import text_of
from .assigning import Key, Student, class_files, identity, input_text, read_key
from .check import Checker, Interpretation
from .check.comparison import shows
from .check.reasons import PARTLY_READ

VERDICTS = ("correct", "wrong", "unreadable", "missing")
_STUDENTS_A_PROCESS, _MAX_PROCESSES = 50, 8

_Handed = tuple[Student, list[str]]  # a student, and the names of their files
_MAX_BYTES = 32 * 2**20
_LITTER = re.compile(r"(?i)\..*|__macosx|__pycache__|thumbs\.db|desktop\.ini|readme(?:\..*)?")
_PROGRAM = re.compile(
    r"(?i)\.(?:pyc?|ipynb|java|class|jar|cc?|cpp|h|cs|rs|go|js|ts|rb|hs|jl|kt|m|r|sh|bat|exe|php)"
)
_TIME_STAMP = re.compile(r"(?<![0-9])20[0-9]{2}(?:-[01][0-9]-[0-3][0-9])(?:-[0-9]{2})*+(?![0-9])")
_SHORTEST_ID = 3  # digits; shorter numbers stand in the names of files for many reasons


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


def mark(
    folder: Path, handed_in: Path, output: Path, strict: bool
) -> tuple[list[StudentMark], list[str]]:
    """The marks, and notices on the files that were given to nobody.

    `output` is where the marks will go. It may hold earlier marks, but no file that is read.
    """
    key = read_key(folder)
    names = [name for name in _names_in(handed_in) if not _holds_marks(handed_in / name, output)]
    paths = [handed_in] if handed_in.is_file() else [handed_in / name for name in names]
    check_spares_inputs(output, [*class_files(folder, key), *paths])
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
        return marker.marks(handed, int), notices

    def batch_of(start: int, stop: int) -> Batch[list[StudentMark]]:
        return partial(marker.marks, handed[start:stop])

    with closing(open_workers(count, None, processes=True)) as workers:
        batches = in_order(workers, batch_of, 0, len(handed))
        return [row for rows in batches for row in rows], notices


def _holds_marks(path: Path, output: Path) -> bool:
    if path.name != output.name or not path.is_file():
        return False
    with open(path, "rb") as stream:
        return b",".join(map(str.encode, StudentMark._fields)) in stream.readline(100)


@contextmanager
def _archive(path: Path) -> Iterator[ZipFile | None]:
    """The submissions, if they are a zip and not a folder."""
    try:
        try:  # many programs write UTF-8 names and do not say so
            archive = ZipFile(path, metadata_encoding="utf-8") if path.is_file() else None
        except UnicodeDecodeError:
            archive = ZipFile(path)
        with archive or nullcontext():
            yield archive
    except OSError as error:
        raise file_error(error, "read", path) from None
    except BadZipFile:
        problem = "is neither a folder nor a whole zip archive"
        raise BadValueError(f"{printable(str(path))} {problem}.") from None


def _names_in(handed_in: Path) -> list[str]:
    """Files are known by their paths inside the folder or the zip, with `/` between folders."""
    with _archive(handed_in) as archive:
        if archive:
            found = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        else:
            found = list(_files_under(handed_in, ""))
    return sorted({name for name in found if not any(map(_LITTER.fullmatch, name.split("/")))})


def _printout(handed_in: Path, archive: ZipFile | None, name: str) -> str:
    origin = printable(name)
    if _PROGRAM.fullmatch(PurePosixPath(name).suffix):
        raise BadValueError(f"{origin} is a program, and none is run. Hand in what it prints.")
    try:
        if not (archive or stat.S_ISREG((handed_in / name).lstat().st_mode)):
            raise BadValueError(f"{origin} is an empty folder or a link, not a plain file.")
        with archive.open(name) if archive else open(handed_in / name, "rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise file_error(error, "read", name) from None
    if len(data) > _MAX_BYTES or len(data := decoding.unpacked(data, origin)) > _MAX_BYTES:
        raise BadValueError(f"{origin} is past the limit of 32 MiB.")
    return text_of(data, origin)


def _files_under(folder: Path, prefix: str) -> Iterator[str]:
    """With the empty folders and the links, which are never followed."""
    for entry in list(os.scandir(folder)):
        inside = []
        if entry.is_dir(follow_symlinks=False) and not _LITTER.fullmatch(entry.name):
            inside = list(_files_under(folder / entry.name, f"{prefix}{entry.name}/"))
        yield from inside or [prefix + entry.name]


class Owners:
    """A path mentions a student where some of its words, in a row, spell a name, a login or an id.

    A mention inside a longer one does not count, so `ann.lee_501.txt` is not `ann`'s.
    """

    def __init__(self, students: Sequence[Student]) -> None:
        self._by_stem = {identity(student.stem): at for at, student in enumerate(students)}
        self._by_words: dict[str, set[int]] = defaultdict(set)
        for at, student in enumerate(students):
            name = _words(student.name)
            # Platforms put the family name first or last.
            spellings = [name[turn:] + name[:turn] for turn in range(len(name))]
            ids = (one for one in student.ids if not one.isdigit() or len(one) >= _SHORTEST_ID)
            for words in [*spellings, _words(student.stem), *map(_words, ids)]:
                self._by_words[_joined(words)].add(at)
        self._longest = max(map(len, self._by_words))

    def of(self, path: str) -> set[int]:
        """The student whom every mention fits, or else all who are mentioned."""
        mentions = [fit for part in path.split("/") for fit in self._mentions(part)]
        common = set.intersection(*mentions) if mentions else set()
        name = PurePosixPath(path.removesuffix(".gz")).stem
        as_handed_out = self._by_stem.get(identity(name))
        if as_handed_out is not None and (as_handed_out in common or not mentions):
            return {as_handed_out}
        return common or set().union(*mentions)

    def _mentions(self, part: str) -> Iterator[set[int]]:
        words = _words(_TIME_STAMP.sub("_", part[:1000]))
        reached = 0
        for start in range(len(words)):
            for stop in range(min(len(words), start + self._longest), max(start, reached), -1):
                if fit := self._by_words.get(_joined(words[start:stop])):
                    reached = stop
                    yield fit
                    break


def _words(text: str) -> list[str]:
    """In lower case, and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(
        r"[^\W_]+", "".join(_bare(c) for c in letters if not unicodedata.combining(c))
    )


def _bare(letter: str) -> str:
    """Unicode does not take the stroke off ł or ø as it does an accent."""
    plain = re.match(r"LATIN SMALL LETTER (?:DOTLESS )?(.)\b", unicodedata.name(letter, ""))
    return plain[1].lower() if plain else letter


def _joined(words: list[str]) -> str:
    """Two numbers stay apart: `s1_2` is not `s12`."""
    return re.sub(r"(?<![0-9]) | (?![0-9])", "", " ".join(words))


class _Marker:
    def __init__(self, folder: Path, key: Key, handed_in: Path, strict: bool) -> None:
        self._folder, self._task = folder, key.task
        self._handed_in, self._strict = handed_in, strict
        self._by_answer = {student.answer: student for student in key.students}

    def marks(self, handed: Sequence[_Handed], pause: Pause) -> list[StudentMark]:
        with _archive(self._handed_in) as archive:
            return [self._mark(student, names, archive) for student, names in handed]

    def _mark(self, student: Student, names: list[str], archive: ZipFile | None) -> StudentMark:
        """Of several files, a wrong one counts before a correct one."""
        if not names:
            return StudentMark(student.name, "missing", None, f"There is no file {student.stem}.*")
        marks = [self._mark_file(student, name, archive) for name in names]
        chosen = min(marks, key=lambda m: ("wrong", "correct", "unreadable").index(m.verdict))
        if others := [f"{m.file} ({m.verdict})" for m in marks if m is not chosen]:
            return chosen._replace(message=f"{chosen.message} Also: {', '.join(others)}.")
        return chosen

    def _mark_file(self, student: Student, name: str, archive: ZipFile | None) -> StudentMark:
        origin = printable(name)
        try:
            given = input_text(self._folder, student)
            checker, text = self._checker(student, given), _printout(self._handed_in, archive, name)
            if self._task.cycles and text.split() == given.split():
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

    def _checker(self, student: Student, given: str) -> Checker:
        start = picture.read(given, f"{student.stem}.txt")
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
            truth = self._checker(other, input_text(self._folder, other)).truth
        except HyperlifeError:
            return "", ""
        if not shows(numbered, truth):
            return "", ""
        return other.name, f"The whole printout is right for the input of {other.name}."


def _one_line(message: str) -> str:
    return message.replace("\n", " ").strip()
