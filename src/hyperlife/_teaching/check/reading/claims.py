"""What a student's text claims, cycle by cycle, and what of it was passed over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ...._base.errors import BadValueError
from ...._base.text import printable, quoted
from ...._space import Cell
from ...._text.lines import line_error

LIVE_WORDS = ("true", "alive", "live", "active", "on")
DEAD_WORDS = ("false", "dead", "inactive", "off")


class Question(NamedTuple):
    """What is known before the text is read."""

    origin: str
    dimensions: int
    states: int
    generations: int | None


class Way(Enum):
    """The less likely way to read something that has two readings."""

    DIGITS_ARE_ROWS = auto()  # `11` and `1` could be totals
    OTHER_BRACKETS = auto()  # `[[0, 1], [1, 1]]` could be two rows or two cells
    BARS_ARE_ROWS = auto()  # `##########` could be a rule across the page
    CELLS_ARE_DOUBLE = auto()  # `##..` could be two cells, drawn square
    GAPS_END_CYCLES = auto()
    HEADINGS_FOLLOW = auto()


class Style:
    """The ways that one reading takes. It notes those that it had a use for."""

    def __init__(self, ways: frozenset[Way]) -> None:
        self.ways = ways
        self.asked: set[Way] = set()

    def takes(self, way: Way) -> bool:
        self.asked.add(way)
        return way in self.ways


class Row(NamedTuple):
    states: bytes  # one a cell
    x: int | None  # of the first cell, where the printout says
    y: int | None
    line: int

    @property
    def is_empty(self) -> bool:
        return self.states.count(0) == len(self.states)


def population_of(rows: list[Row]) -> int:
    states = b"".join([row.states for row in rows])
    return len(states) - states.count(0)


class Passed(NamedTuple):
    """A line, or part of one, that was not compared."""

    line: int
    text: str
    may_hold_data: bool


class Doubt(NamedTuple):
    """Why cells that seem wrong may only have been misread."""

    line: int
    problem: str


@dataclass
class Block:
    """One cycle. `layers` is keyed by (z, w, ...), and a flat picture by ()."""

    line: int
    cycle: int | None = None
    is_last: bool = False  # "the final state" or "the answer": the cycle that was asked for
    layers: dict[Cell, list[Row]] = field(default_factory=dict)
    total: int | None = None
    total_line: int = 0
    is_listed: bool = False  # the rows were made from coordinates
    is_summary: bool = False
    doubt: Doubt | None = None

    @property
    def is_headed(self) -> bool:
        return self.cycle is not None or self.is_last

    @property
    def is_bare(self) -> bool:
        return self.total is None and not (self.layers or self.is_listed or self.is_summary)

    @property
    def has_cells(self) -> bool:
        return self.is_listed or any(self.layers.values())

    @property
    def population(self) -> int:
        return sum(map(population_of, self.layers.values()))

    def rows(self) -> Iterator[Row]:
        return (row for rows in self.layers.values() for row in rows)


@dataclass
class Reading:
    """One way to read the whole text."""

    origin: str
    blocks: list[Block]
    passed: list[Passed] = field(default_factory=list)
    rule: str | None = None
    remark: str = ""  # on something that had to be assumed

    def error(self, line: int, problem: str) -> BadValueError:
        return line_error(self.origin, line, problem)

    def checked(self, generations: int | None = None) -> "Reading":
        """Without empty blocks that are mere mentions, and with something to compare."""
        shown = {block.cycle for block in self.blocks if block.layers or block.total is not None}
        self.blocks = [block for block in self.blocks if not _is_aside(block, shown)]
        self._drop_progress(generations)
        unread = {line.line for line in self.passed if line.may_hold_data}
        read = [b for b in self.blocks if not (b.is_bare and b.doubt and b.doubt.line in unread)]
        self.blocks = read or self.blocks
        for block in self.blocks:
            lacks_rows = block.total is None or (block.total and block.layers)
            if lacks_rows and not block.has_cells and block.doubt:
                raise self.error(*block.doubt)
        if not any(block.total is not None or block.has_cells for block in self.blocks):
            hint = ""
            if first := next((line for line in self.passed if line.may_hold_data), None):
                hint = f" Line {first.line}, {quoted(first.text)}, could not be read."
            raise BadValueError(
                f"{printable(self.origin)} has nothing to compare: no rows of '#' and '.', "
                f"no coordinates and no totals.{hint}"
            )
        return self

    def _drop_progress(self, generations: int | None) -> None:
        """A bare heading says that no cell lives only where other headings have cells."""
        bare = [b for b in self.blocks if b.cycle is not None and b.is_bare and not b.doubt]
        if not bare or any(block.cycle and block.has_cells for block in self.blocks):
            return
        self.blocks = [b for b in self.blocks if b.cycle is None or not b.is_bare or b.doubt]
        # Under the last of many such headings stands the answer, however they are numbered.
        headed = [block for block in self.blocks if block.cycle]
        if generations is not None and len(headed) == 1 and headed[0].total_line > headed[0].line:
            headed[0].is_last = headed[0].cycle == generations - 1


def unread_row(passed: Passed) -> Doubt:
    problem = f"{quoted(passed.text)} is neither a row of '#' and '.' nor 'Total active: N'."
    return Doubt(passed.line, problem)


def looks_like_cells(text: str) -> bool:
    """Whether a line that could not be read seems to be a row, an array or coordinates."""
    marks = "".join(text.split())
    if not marks or re.fullmatch(r"[-=~_+|*#/<>─━═┌┐└┘╔╗╚╝]+", marks):
        return False
    if re.search(r"[\[(]['\"\[(]|\{[\[(]|[\[(]-?[0-9]+[, ]+-?[0-9]+[,)\] ]|[.#]#\.|\.#[.#]", text):
        return True
    if re.search(r"[0-9][ ,;\t]+-?[0-9]+[ ,;\t]+-?[0-9]|(?<![0-9.:,])0[01]{2}", text):
        return not re.search(r"[^\W\d_]{2}", text)
    words = re.findall(r"[^\W\d]++", text.lower())
    is_row_of_words = len(set(words)) <= 2 < len(words) or words in (["true"], ["false"])
    has_few_marks = len(set(marks)) <= 2 + (len(marks) > 5)
    return (is_row_of_words or has_few_marks) and not re.search("[0-9]", marks)


def _is_aside(block: Block, shown: set[int | None]) -> bool:
    """A mere mention of a cycle that is shown elsewhere, or a line drawn between two cycles."""
    if block.total is not None or block.is_summary or block.is_listed:
        return False
    if block.is_headed:
        return not block.layers and (block.is_last or block.cycle in shown) and not block.doubt
    rows = [row.states for row in block.rows()]
    is_bar = len(rows) == 1 and len(set(rows[0])) == 1 and (len(rows[0]) > 4 or not rows[0][0])
    return is_bar and bool(shown - {None})
