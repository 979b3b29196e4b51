"""Give each student an input whose answer is nobody else's."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..._base.errors import BadValueError
from ..._base.files import check_writable, file_error, replacing
from ..._base.text import printable, quoted
from ..._cells import Bitmap, Grid
from ..._document import Document
from ..check.timeline import Timeline
from .key import (
    Key,
    Student,
    Task,
    file_stem,
    identity,
    input_path,
    key_path,
    read_input,
    read_key,
    write_key,
)
from .soups import DEFAULT_SIDE, picture, soup

_MAX_DRAWS = 200
_MAX_SIDE = 256


class InputRecipe(NamedTuple):
    """With no size, inputs start at 8x8 and grow whenever their answer is taken."""

    seed: str
    size: Sequence[int | None] | None
    density: float

    def draw(self, name: str, attempt: int, is_line: bool) -> Grid:
        side = min(_MAX_SIDE, DEFAULT_SIDE + attempt * (attempt + 1) // 2)
        size = self.size or ((side * side,) if is_line else (side, side))
        if len(size) != (1 if is_line else 2) or None in size:
            example = (
                "a row. Write its size like 64" if is_line else "flat. Write its size like 8x8"
            )
            raise BadValueError(f"An input is {example}.")
        grid = soup(f"{self.seed}\n{identity(name)}\n{attempt}", size, self.density)
        return grid.reshape(-1, grid.shape[-1])

    @property
    def digest(self) -> str:
        """It starts with a letter, so that no spreadsheet takes it for a number."""
        parts = f"{self.seed}\n{self.size and list(self.size)}\n{self.density}"
        return "s" + hashlib.sha256(parts.encode(errors="surrogateescape")).hexdigest()[:12]


class Assigned(NamedTuple):
    added: int
    kept: int


def assign(
    roster: Mapping[str, tuple[str, ...]], folder: Path, task: Task, recipe: InputRecipe
) -> Assigned:
    """Add the roster's names, with their ids, to the folder. No input changes or leaves the key."""
    students = _known_students(folder, task, recipe)
    stems = {identity(student.stem) for student in students.values()}
    files = {identity(name): name for name in _listed(folder / "inputs")}
    newcomers = []
    for name, ids in roster.items():
        if known := students.get(identity(name)):
            student = known._replace(name=name, ids=tuple(dict.fromkeys(known.ids + ids)))
        else:
            student = Student(name, 0, file_stem(name, stems), ids)
            stems.add(identity(student.stem))
            # An input that no key lists may have been handed out all the same.
            if file := files.get(identity(f"{student.stem}.txt")):
                student = student._replace(stem=file[: -len(".txt")])
                student = student._replace(answer=_answer(read_input(folder, student), task))
            else:
                newcomers.append(identity(name))
        students[identity(name)] = student

    answers = {student.answer for student in students.values()}
    drawn = {}
    for name in newcomers:
        grid, answer = _draw(students[name].name, task, recipe, answers)
        students[name] = students[name]._replace(answer=answer)
        answers.add(answer)
        drawn[input_path(folder, students[name])] = grid
    for student in students.values():
        if (path := input_path(folder, student)) not in drawn and not path.exists():
            drawn[path] = _drawn_again(student, task, recipe)

    try:
        (folder / "inputs").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error(error, "write", folder / "inputs") from None
    check_writable(key_path(folder))
    for path, grid in drawn.items():
        with replacing(path) as stream:
            stream.write(picture(grid).encode())
    write_key(folder, Key(task, recipe.digest, list(students.values())))
    return Assigned(len(drawn), len(students) - len(drawn))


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
    for attempt in range(_MAX_DRAWS):
        grid = recipe.draw(name, attempt, task.dimensions == 1)
        if (answer := _answer(_document(grid), task)) and answer not in taken:
            return grid, answer
    raise BadValueError(
        f"None of {_MAX_DRAWS} inputs for {quoted(name)} has live cells at the end and an answer "
        f"that is not yet taken. Try {'no' if recipe.size else 'another'} --size, --density or -n."
    )


def _drawn_again(student: Student, task: Task, recipe: InputRecipe) -> Grid:
    """A lost input is the first of the student's draws that has the key's answer."""
    for attempt in range(_MAX_DRAWS):
        grid = recipe.draw(student.name, attempt, task.dimensions == 1)
        if _answer(_document(grid), task) == student.answer:
            return grid
    raise BadValueError(f"The input of {quoted(student.name)} is lost, and the key was changed.")


def _document(grid: Grid) -> Document:
    return Document(Bitmap.of(grid), extent=grid.shape[::-1])


def _answer(start: Document, task: Task) -> int:
    return Timeline(task.universe(start)).population(task.cycles)
