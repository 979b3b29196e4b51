"""The cells of any cycle, asked for in any order."""

from typing import Protocol

from .._cells import Cells
from .._universe import Universe, inside

_CYCLES_KEPT = 32
_MOST_CELLS_KEPT = 10**5


class History(Protocol):
    """What a program should print: the truth, or the work of a mistaken program."""

    def cells(self, cycle: int) -> Cells: ...

    def population(self, cycle: int) -> int: ...


class Timeline:
    """The true history of a universe, which is left as it is."""

    def __init__(self, start: Universe) -> None:
        self.start = start
        self._universe: Universe | None = None
        self._cells: dict[int, Cells] = {}
        self._populations: dict[int, int] = {}

    def at(self, cycle: int) -> Universe:
        """Valid until another cycle is asked for."""
        if cycle == self.start.generation:
            return self.start
        if self._universe is None or self._universe.generation > cycle:
            self._universe = self.start.copy()
        self._universe.step(cycle - self._universe.generation)
        return self._universe

    def cells(self, cycle: int) -> Cells:
        if cycle in self._cells:
            return self._cells[cycle]
        cells = inside(self.at(cycle)).stepper.cells()
        if len(self._cells) < _CYCLES_KEPT and self.population(cycle) <= _MOST_CELLS_KEPT:
            self._cells[cycle] = cells
        return cells

    def population(self, cycle: int) -> int:
        if cycle not in self._populations:
            self._populations[cycle] = self.at(cycle).population
        return self._populations[cycle]
