"""Coordinates one cell to a line, under a header like `x,y,z` or under none."""

import re
from typing import NamedTuple

from ...._formats.printout.parser import whole
from .claims import Question
from .phrases import CYCLE_WORD
from .values import Listing, state_of

_SEPARATOR = re.compile(r" *+[,;|\t] *+| ++")
_INTEGER = re.compile(r"[-+]?[0-9]{1,100000}+(?:\.0*+)?")
_NAMED = re.compile(r" *+x ?[=:] ?-?[0-9]++(?:[, ]++[yzw] ?[=:] ?-?[0-9]++)++ *+")
_AXES = {"col": 0, "column": 0, "row": 1, **{name: axis for axis, name in enumerate("xyzwuv")}}
_STATE = ("state", "alive", "live", "active", "value")
_LABEL = ("", "id", "index", "no", "no.", "#")


class Header(NamedTuple):
    """The columns that hold each axis, the cycle and the state."""

    width: int
    axes: list[int]
    cycle: int | None
    state: int | None
    has_strangers: bool  # columns that are none of those, nor labels

    def heads(self, line: str) -> bool:
        """Whether a line is set out as a row of this table."""
        is_worded = re.match(r"\W*+[^\W\d]{2,}+[ :=]++[^,;\t]*+$", line)
        return len(_fields(line)) >= self.width and not is_worded

    def plain_cells(self, text: str, start: int) -> tuple[Listing, int] | None:
        """Many lines at once, where they hold only coordinates in order; and where they end."""
        if self.axes != list(range(self.width)):
            return None
        line = rf"-?[0-9]{{1,18}}+(?:,-?[0-9]{{1,18}}+){{{self.width - 1}}}+"
        if not (run := re.compile(rf"{line}(?:\n{line}){{1,9999}}(?=\n)").match(text, start)):
            return None
        numbers = list(map(int, run[0].replace("\n", ",").split(",")))
        return Listing(self.width, numbers, None, is_x_first=True), run.end()

    def cell(self, line: str, question: Question) -> tuple[int | None, Listing] | None:
        values = _fields(line)
        if len(values) == self.width + 1 and "  " in line and values[0].isdecimal():
            del values[0]  # the index that pandas prints
        if self.has_strangers:
            values = (values + [""] * self.width)[: self.width]
        if any(values[self.width :]) or len(values) < self.width:
            return None
        wanted = self.axes if self.cycle is None else [*self.axes, self.cycle]
        if (numbers := _integers([values[column] for column in wanted])) is None:
            return None
        cycle = None if self.cycle is None else numbers.pop()
        states = None
        if self.state is not None:
            if (state := state_of(values[self.state], question.states)) is None:
                return None
            states = bytearray([state])
        return cycle, Listing(len(numbers), numbers, states, is_x_first=True)


def header_of(line: str) -> Header | None:
    if not re.search(r"(?i)\b(?:x|col|column)\b", line) or len(line) > 10**5:
        return None
    names = _fields(line.lower().removeprefix("# "))
    while names and not names[-1]:
        names.pop()
    axes: dict[int, int] = {}
    cycle = state = None
    strangers = []
    for column, name in enumerate(names):
        if name in _AXES or re.fullmatch(r"x[1-9][0-9]{0,4}", name):
            axes[_AXES[name] if name in _AXES else int(name[1:]) - 1] = column
        elif CYCLE_WORD.fullmatch(name) or name in ("t", "n"):
            cycle = column
        elif name in _STATE:
            state = column
        elif name not in _LABEL:
            strangers.append(name)
    if strangers and (len(axes) < 2 or not re.search("[,;|\t]", line) or re.search("[=:]", line)):
        return None
    if sorted(axes) != list(range(len(axes))) or not axes or names == ["x"] != [line.strip()]:
        return None
    columns = [axes[axis] for axis in range(len(axes))]
    return Header(len(names), columns, cycle, state, bool(strangers))


def bare_cell(line: str, question: Question) -> Listing | None:
    if _NAMED.fullmatch(line):
        line = re.sub(r"[a-z] ?[=:] ?", "", line)
    if not re.match(r'[ \t"|]*+[-+]?[0-9]', line):
        return None
    numbers = _integers(_fields(line.rstrip(",; ")))
    is_thousands = re.fullmatch(r"\s*[0-9]{1,3}(?:,[0-9]{3})+\s*", line)
    if numbers is None or len(numbers) not in (2, max(2, question.dimensions)) or is_thousands:
        return None
    return Listing(len(numbers), numbers, None)


def _fields(line: str) -> list[str]:
    return _SEPARATOR.split(line.replace('"', "").strip(" |"))


def _integers(values: list[str]) -> list[int] | None:
    if not all(map(_INTEGER.fullmatch, values)):
        return None
    return [whole(value.partition(".")[0]) for value in values]
