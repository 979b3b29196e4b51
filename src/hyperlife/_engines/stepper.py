"""Runs one engine at a time, and hands the cells over when the choice changes."""

from time import perf_counter

from .._cells import Cells
from .base import Engine, Settings
from .sparse import SparseEngine

ENGINE_NAMES = ("auto", "sparse")


class Stepper:
    def __init__(self, cells: Cells, generation: int, settings: Settings, requested: str) -> None:
        self.requested = requested
        self.running = "sparse"
        self.seconds = 0.0
        self._start = generation
        self._engine: Engine = SparseEngine(cells, settings)

    @property
    def generation(self) -> int:
        return self._start + self._engine.elapsed

    def expect(self, generations: int) -> None:
        """Say that this many more generations will be asked for, however small the steps."""

    def advance(self, generations: int) -> None:
        started = perf_counter()
        self._engine.advance(generations)
        self.seconds += perf_counter() - started

    def population(self) -> int:
        return self._engine.population()

    def cells(self) -> Cells:
        return self._engine.cells()
