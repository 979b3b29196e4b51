"""Give each student an input whose answer is nobody else's."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..._base.errors import BadValueError
from ..._base.files import check_writable, file_error, replacing
from ..._base.text import printable, quoted
from ..._cells import Bitmap, Grid
from ..._document import Document
from ..check.timeline import Timeline
from .key import Key, Student, Task, input_path, key_path, read_key, write_key
from .names import file_stem, identity
from .soups import DEFAULT_SIDE, picture, soup

_MAX_DRAWS = 200
_MAX_SIDE = 256


class Recipe(NamedTuple):
    """With no size, inputs start at 8x8 and grow whenever their answer is taken."""

    seed: str
    size: Sequence[int | None] | None
    density: float

    def draw(self, name: str, attempt: int) -> Grid:
        if self.size and (len(self.size) != 2 or None in self.size):
            raise BadValueError("An input is a flat picture. Write its size like 8x8.")
        side = min(_MAX_SIDE, DEFAULT_SIDE + attempt * (attempt + 1) // 2)
        seed = f"{self.seed}\n{identity(name)}\n{attempt}"
        return soup(seed, self.size or (side, side), self.density)

    @property
    def digest(self) -> str:
        """It starts with a letter, so that no spreadsheet takes it for a number."""
        parts = f"{self.seed}\n{self.size and list(self.size)}\n{self.density}"
        return "s" + hashlib.sha256(parts.encode(errors="surrogateescape")).hexdigest()[:12]


class Assigned(NamedTuple):
    added: int
    kept: int
    dropped: list[str]


def assign(names: Sequence[str], folder: Path, task: Task, recipe: Recipe) -> Assigned:
    """Those who are in the folder's key keep their inputs. The others draw in order."""
    if task.dimensions < 2:
        raise BadValueError("An input is a flat picture, so it needs at least 2 dimensions.")
    known = _known_students(folder, task, recipe)
    answers = {student.answer for student in known.values()}
    stems = {identity(student.stem) for student in known.values()}
    students, drawn = [], {}
    for name in names:
        if student := known.pop(identity(name), None):
            student = student._replace(name=name)
            if not input_path(folder, student).exists():
                drawn[student] = _drawn_again(student, task, recipe)
        else:
            grid, answer = _draw(name, task, recipe, answers)
            student = Student(name, answer, file_stem(name, stems))
            answers.add(answer)
            stems.add(identity(student.stem))
            drawn[student] = grid
        students.append(student)

    try:
        (folder / "inputs").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error(error, "write", folder / "inputs") from None
    check_writable(key_path(folder))
    for student, grid in drawn.items():
        with replacing(input_path(folder, student)) as stream:
            stream.write(picture(grid).encode())
    write_key(folder, Key(task, recipe.digest, students))
    return Assigned(len(drawn), len(students) - len(drawn), [s.name for s in known.values()])


def _known_students(folder: Path, task: Task, recipe: Recipe) -> dict[str, Student]:
    if not key_path(folder).exists():
        return {}
    key = read_key(folder)
    if (key.task, key.seed) != (task, recipe.digest):
        raise BadValueError(
            f"{printable(str(folder))} holds a class with another seed or other settings. "
            "Give the same ones to add names, or choose another folder."
        )
    return {identity(student.name): student for student in key.students}


def _draw(name: str, task: Task, recipe: Recipe, taken: set[int]) -> tuple[Grid, int]:
    for attempt in range(_MAX_DRAWS):
        grid = recipe.draw(name, attempt)
        if (answer := _answer(grid, task)) and answer not in taken:
            return grid, answer
    raise BadValueError(
        f"None of {_MAX_DRAWS} inputs for {quoted(name)} has live cells at the end and an answer "
        f"that is not yet taken. Try {'no' if recipe.size else 'another'} --size, --density or -n."
    )


def _drawn_again(student: Student, task: Task, recipe: Recipe) -> Grid:
    """A lost input is the first of the student's draws that has the key's answer."""
    for attempt in range(_MAX_DRAWS):
        if _answer(grid := recipe.draw(student.name, attempt), task) == student.answer:
            return grid
    raise BadValueError(f"The input of {quoted(student.name)} is lost, and the key was changed.")


def _answer(grid: Grid, task: Task) -> int:
    universe = task.universe(Document(Bitmap.of(grid), extent=grid.shape[::-1]))
    return Timeline(universe).population(task.cycles)
