"""A class's folder: `inputs/`, and `key.csv` with each student's file and answer."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..._api.universe import Universe
from ..._base.errors import BadValueError
from ..._base.files import replacing
from ..._base.text import digits, printable, quoted
from ..._document import Document
from ..._formats.plain import picture
from ..._rules import Rule, source_of, with_commas
from ..._text import decoding
from ..._text.lines import line_error
from ..._text.sheets import find_header, text_of, write_sheet

VERSION = 1
_COLUMNS = ("name", "answer", "file", "dimensions", "cycles", "rule", "edges", "seed", "version")
_IDS = "ids"  # a column that the first keys of this version lack
_RULE_FILE = "class.rule"
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[-. ]|[. ]$')
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?= *(?:\.|$))")
_MAX_BYTES = 120


class Task(NamedTuple):
    """What the whole class is asked."""

    dimensions: int
    cycles: int
    rule: Rule
    edges: str

    def universe(self, start: Document) -> Universe:
        edges = None if self.edges == "infinite" else self.edges
        return Universe(start, dimensions=self.dimensions, rule=self.rule, edges=edges, threads=1)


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


def file_stem(name: str, taken: set[str]) -> str:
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


def read_input(folder: Path, student: Student) -> Document:
    return picture.read(_text(input_path(folder, student)), student.stem + ".txt")


def is_input(folder: Path, student: Student, text: str) -> bool:
    return text.split() == _text(input_path(folder, student)).split()


def write_key(folder: Path, key: Key) -> None:
    task, rule = key.task, source_of(key.task.rule)
    if "\n" in rule:
        with replacing(folder / _RULE_FILE) as stream:
            stream.write(rule.encode())
        rule = _RULE_FILE
    shared = (task.dimensions, digits(task.cycles), rule, task.edges, key.seed, VERSION)
    rows = (
        (s.name, digits(s.answer), f"{s.stem}.txt", *shared, " ".join(s.ids)) for s in key.students
    )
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
