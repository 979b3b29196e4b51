"""A class's folder: an input for each student, whose answer is nobody else's, and `key.csv`."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .._api.universe import Universe
from .._base.errors import BadValueError
from .._base.files import check_writable, file_error, replacing
from .._base.text import digits, printable, quoted
from .._cells import Bitmap, Grid
from .._document import Document
from .._formats.plain import picture
from .._rules import Rule, source_of, with_commas
from .._text import decoding
from .._text.lines import line_error
from .._text.sheets import find_header, text_of, write_sheet
from .soups import DEFAULT_SIDE, drawn, soup
from .timeline import Timeline

VERSION = 1
_COLUMNS = ("name", "answer", "file", "dimensions", "cycles", "rule", "edges", "seed", "version")
_IDS = "ids"  # a column that the first keys of this version lack
_RULE_FILE = "class.rule"
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[-. ]|[. ]$')
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?= *(?:\.|$))")
_MAX_BYTES = 120
_MAX_DRAWS = 200
_MAX_SIDE = 256


class Task(NamedTuple):
    """What the whole class is asked."""

    dimensions: int
    cycles: int
    rule: Rule
    edges: str

    def universe(self, start: Document) -> Universe:
        edges = None if self.edges == "infinite" else self.edges
        return Universe(start, dimensions=self.dimensions, rule=self.rule, edges=edges, threads=1)

    def answer(self, start: Document) -> int:
        return Timeline(self.universe(start)).population(self.cycles)


class Student(NamedTuple):
    name: str
    answer: int
    stem: str  # of the input's file
    ids: tuple[str, ...] = ()  # the roster's logins and ids, by which `mark` also knows a file


class Key(NamedTuple):
    task: Task
    seed: str  # a digest of all that decides the inputs: enough to notice a change
    students: Sequence[Student]


def identity(name: str) -> str:
    """Two spellings of one name, as a file system that ignores case would see them."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def _file_stem(name: str, taken: set[str]) -> str:
    """Safe on any system, never a path, and not one of the identities that are taken."""
    safe = "".join(c if c.isprintable() else "_" for c in name)
    safe = _UNSAFE.sub("_", safe.encode()[:_MAX_BYTES].decode(errors="ignore"))
    stem = safe = "_" + safe if _DEVICE.match(safe) else safe
    number = 1
    while identity(stem) in taken:
        number += 1
        stem = f"{safe}-{number}"
    return stem


def key_path(folder: Path) -> Path:
    return folder / "key.csv"


def input_path(folder: Path, student: Student) -> Path:
    try:
        os.fsencode(student.stem)
    except UnicodeEncodeError:
        raise BadValueError(
            f"In this locale, no file can be named {quoted(student.stem)}. Set LC_ALL=C.UTF-8."
        ) from None
    return folder / "inputs" / f"{student.stem}.txt"


def class_files(folder: Path, key: Key) -> list[Path]:
    inputs = (input_path(folder, student) for student in key.students)
    return [key_path(folder), folder / _RULE_FILE, *inputs]


def input_text(folder: Path, student: Student) -> str:
    return _text(input_path(folder, student))


def _write_key(folder: Path, task: Task, seed: str, students: Iterable[Student]) -> None:
    rule = source_of(task.rule)
    if "\n" in rule:
        with replacing(folder / _RULE_FILE) as stream:
            stream.write(rule.encode())
        rule = _RULE_FILE
    shared = (task.dimensions, digits(task.cycles), rule, task.edges, seed, VERSION)
    rows = ((s.name, digits(s.answer), f"{s.stem}.txt", *shared, " ".join(s.ids)) for s in students)
    write_sheet(key_path(folder), (*_COLUMNS, _IDS), rows)


def read_key(folder: Path) -> Key:
    """A spreadsheet may have saved it again, with its rows sorted or columns added."""
    origin = printable(str(key_path(folder)))
    text = _text(key_path(folder))
    if not (header := find_header(text, lambda row: {"name", "version"} <= set(row.names))):
        raise BadValueError(f"{origin} is not a key. `hyperlife assign` writes one.")
    rows = header.rows(text, origin, may_be_wider=True)
    entries = [(line, dict(zip(header.names, cells, strict=True))) for line, cells in rows]
    if not entries:
        raise BadValueError(f"{origin} has no students.")

    first = entries[0][1]
    students: dict[str, Student] = {}
    for line, entry in entries:
        if entry.get("version", "").isdecimal() and entry["version"] != str(VERSION):
            raise line_error(origin, line, "a key of this version needs a newer hyperlife.")
        for column in _COLUMNS:
            value = entry.get(column, "")
            is_number = column in ("answer", "dimensions", "cycles", "version")
            if not value or (is_number and not (value.isdecimal() and len(value) < 1100)):
                raise line_error(origin, line, f"the {column} cannot be {quoted(value)}.")
            if column in _COLUMNS[3:] and value != first[column]:
                raise line_error(origin, line, f"the {column} is not that of the first student.")
        stem = entry["file"].removesuffix(".txt")
        if not stem or _UNSAFE.search(stem) or identity(stem) in students:
            raise line_error(origin, line, f"{quoted(entry['file'])} is not this student's input.")
        students[identity(stem)] = Student(
            entry["name"], int(entry["answer"]), stem, tuple(entry.get(_IDS, "").split())
        )
    named = with_commas(first["rule"])
    rule = Rule(_text(folder / _RULE_FILE) if named == _RULE_FILE else named)
    task = Task(int(first["dimensions"]), int(first["cycles"]), rule, first["edges"])
    return Key(task, first["seed"], list(students.values()))


def _text(path: Path) -> str:
    origin = printable(str(path))
    return text_of(decoding.file_bytes(path, origin), origin)


class InputRecipe(NamedTuple):
    """With no size, inputs start at 8x8 and grow whenever their answer is taken."""

    seed: str
    size: Sequence[int | None] | None
    density: float

    def draws(self, name: str, task: Task) -> Iterator[tuple[Grid, int]]:
        """A student's inputs with their answers, in the order in which they are tried."""
        is_line = task.dimensions == 1
        if self.size and (len(self.size) != (1 if is_line else 2) or None in self.size):
            form, example = ("a row", "64") if is_line else ("flat", "8x8")
            raise BadValueError(f"An input is {form}. Write its size like {example}.")
        for attempt in range(_MAX_DRAWS):
            side = min(_MAX_SIDE, DEFAULT_SIDE + attempt * (attempt + 1) // 2)
            size = self.size or ((side * side,) if is_line else (side, side))
            grid = soup(f"{self.seed}\n{identity(name)}\n{attempt}", size, self.density)
            grid = grid.reshape(-1, grid.shape[-1])
            yield grid, task.answer(Document(Bitmap.of(grid), extent=grid.shape[::-1]))

    @property
    def digest(self) -> str:
        """It starts with a letter, so that no spreadsheet takes it for a number."""
        parts = f"{self.seed}\n{self.size and list(self.size)}\n{self.density}"
        return "s" + hashlib.sha256(parts.encode(errors="surrogateescape")).hexdigest()[:12]


def assign(
    roster: Mapping[str, tuple[str, ...]], folder: Path, task: Task, recipe: InputRecipe
) -> tuple[int, int]:
    """Add the names, with their ids. Return how many inputs were written, and how many kept."""
    students = _known_students(folder, task, recipe)
    stems = {identity(student.stem) for student in students.values()}
    files = {identity(name): name for name in _listed(folder / "inputs")}
    newcomers = []
    for name, ids in roster.items():
        if known := students.get(identity(name)):
            student = known._replace(name=name, ids=tuple(dict.fromkeys(known.ids + ids)))
        else:
            student = Student(name, 0, _file_stem(name, stems), ids)
            stems.add(identity(student.stem))
            # An input that no key lists may have been handed out all the same.
            if file := files.get(identity(f"{student.stem}.txt")):
                student = student._replace(stem=file[: -len(".txt")])
                start = picture.read(input_text(folder, student), file)
                student = student._replace(answer=task.answer(start))
            else:
                newcomers.append(identity(name))
        students[identity(name)] = student

    answers = {student.answer for student in students.values()}
    grids = {}
    for name in newcomers:
        grid, answer = _draw(students[name].name, task, recipe, answers)
        students[name] = students[name]._replace(answer=answer)
        answers.add(answer)
        grids[input_path(folder, students[name])] = grid
    for student in students.values():
        if (path := input_path(folder, student)) not in grids and not path.exists():
            grids[path] = _drawn_again(student, task, recipe)

    try:
        (folder / "inputs").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error(error, "write", folder / "inputs") from None
    check_writable(key_path(folder))
    for path, grid in grids.items():
        with replacing(path) as stream:
            stream.write(drawn(grid).encode())
    _write_key(folder, task, recipe.digest, students.values())
    return len(grids), len(students) - len(grids)


def _listed(folder: Path) -> list[str]:
    try:
        return os.listdir(folder) if folder.is_dir() else []
    except OSError as error:
        raise file_error(error, "read", folder) from None


def _known_students(folder: Path, task: Task, recipe: InputRecipe) -> dict[str, Student]:
    if not key_path(folder).exists():
        return {}
    key = read_key(folder)
    if (key.task, key.seed) != (task, recipe.digest):
        raise BadValueError(
            f"{printable(str(folder))} holds a class with another seed or other settings. "
            "Give the same ones to add names, or choose another folder."
        )
    return {identity(student.name): student for student in key.students}


def _draw(name: str, task: Task, recipe: InputRecipe, taken: set[int]) -> tuple[Grid, int]:
    for grid, answer in recipe.draws(name, task):
        if answer and answer not in taken:
            return grid, answer
    raise BadValueError(
        f"None of {_MAX_DRAWS} inputs for {quoted(name)} has live cells at the end and an answer "
        f"that is not yet taken. Try {'no' if recipe.size else 'another'} --size, --density or -n."
    )


def _drawn_again(student: Student, task: Task, recipe: InputRecipe) -> Grid:
    """A lost input is the first of the student's draws that has the key's answer."""
    for grid, answer in recipe.draws(student.name, task):
        if answer == student.answer:
            return grid
    raise BadValueError(f"The input of {quoted(student.name)} is lost, and the key was changed.")
