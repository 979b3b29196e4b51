"""A printout as runs, a run as blocks, and a block as one cycle's cells and total."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from ..._base.errors import BadValueError
from ..._base.lazy import cached_property
from ..._base.text import quoted
from ..._space import Cell
from ..lines import line_error


@dataclass
class Expectation:
    """What is known before the text is read."""

    origin: str
    dimensions: int = 2
    states: int = 2
    generations: int | None = None
    # For `load`, which has nothing to compare with: only `#`, `.` and words that we know count.
    is_plain: bool = False
    # A few notations have two readings, such as `[[0, 1], [1, 1]]`: two rows, or two cells.
    is_unusual: bool = False
    is_ambiguous: bool = False

    def takes_unusual(self) -> bool:
        """Whether to take the less likely reading. Asking notes that the text has two."""
        self.is_ambiguous = True
        return self.is_unusual


class PrintedRow(NamedTuple):
    states: bytes  # one a cell
    x: int | None  # of the first cell, where the printout says
    y: int | None
    line: int


def population_of(rows: list[PrintedRow]) -> int:
    states = b"".join([row.states for row in rows])
    return len(states) - states.count(0)


class Unread(NamedTuple):
    """A line that claims nothing that we can compare. `problem` is set if it seems to be cells."""

    line: int
    text: str
    may_hold_data: bool = True
    problem: str = ""

    @classmethod
    def cells(cls, line: int, text: str) -> "Unread":
        text = text[:200].partition("\n")[0].strip()
        problem = f"{quoted(text)} is neither a row of '#' and '.' nor 'Total active: N'."
        return cls(line, text, True, problem)

    @property
    def reason(self) -> str:
        return self.problem or f"{quoted(self.text)} may hold data, and was not read."


class Misgiving(NamedTuple):
    """Why cells may have been misread."""

    line: int
    problem: str


class Wording(IntEnum):
    """How plainly its line says that a number is the total."""

    UNKNOWN = 0  # `Lebendig: 21`
    NONE = 1  # `21`
    VAGUE = 2  # `count: 21`
    PLAIN = 3  # `Total active: 21`, `Part 1: 112`


@dataclass(eq=False)
class Total:
    value: int
    line: int
    text: str
    wording: Wording
    style: str  # the same for all lines that one `print` made

    @property
    def is_plain(self) -> bool:
        return self.wording is Wording.PLAIN


@dataclass(eq=False)
class CycleBlock:
    """One cycle. `layers` is keyed by (z, w, ...), and a flat picture by ()."""

    line: int
    cycle: int | None = None  # as its heading numbers it
    heading: str = ""  # the heading's shape
    is_start: bool = False
    is_answer: bool = False  # "the final state" or "the answer": the cycle that was asked for
    is_inferred: bool = False  # no word that we know says which cycle or layers these are
    layers: dict[Cell, list[PrintedRow]] = field(default_factory=dict)
    is_listed: bool = False  # the rows were made from coordinates
    has_column_mark: bool = False  # `x=-3`, as in ours
    totals: list[Total] = field(default_factory=list)  # at most one, once the run is finished
    settings: dict[str, re.Match[str]] = field(default_factory=dict)
    doubt: Misgiving | None = None

    @property
    def is_placed(self) -> bool:
        return self.cycle is not None or self.is_start or self.is_answer

    @property
    def has_cells(self) -> bool:
        return self.is_listed or bool(self.layers)

    @property
    def has_claims(self) -> bool:
        return self.has_cells or bool(self.totals)

    @property
    def axes(self) -> int:
        return 2 + len(next(iter(self.layers), ()))

    @cached_property
    def population(self) -> int:
        """Of the finished block."""
        return sum(map(population_of, self.layers.values()))

    def suspect(self, line: int, problem: str) -> None:
        """Note why the cells may have been misread. The first reason stands."""
        self.doubt = self.doubt or Misgiving(line, problem)

    def rows(self) -> Iterator[PrintedRow]:
        return (row for rows in self.layers.values() for row in rows)


@dataclass(eq=False)
class PrintedRun:
    """The cycles of one simulation. The puzzle's two parts are two runs."""

    blocks: list[CycleBlock] = field(default_factory=list)
    dimensions: int | None = None  # where a label or the layers say

    @property
    def has_claims(self) -> bool:
        return any(block.has_claims for block in self.blocks)


@dataclass
class Printout:
    origin: str
    is_unusual: bool  # it takes the less likely reading of a notation
    runs: list[PrintedRun]
    unread: list[Unread] = field(default_factory=list)
    has_unnamed_layers: bool = False
    names_dimensions: bool = False  # as "4-D" does, where "Part 2" only suggests them
    ends_with_label: bool = False  # a layer's name, with no cells under it
    is_ours: bool = False  # it names its version, and so must end with its total

    def blocks(self) -> Iterator[CycleBlock]:
        return (block for run in self.runs for block in run.blocks)

    def error(self, line: int, problem: str) -> BadValueError:
        return line_error(self.origin, line, problem)
