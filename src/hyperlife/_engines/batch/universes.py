"""One board at a time, on whichever engine suits it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..._base.memory import Memory
from ..._cells import from_states
from ..._rules import Rule, bare
from ..._space import Space
from ..auto.stepper import Stepper
from ..base import Settings
from .runner import Boards, Numbers, Pause, Runner


class Universes(Runner):
    def __init__(self, rules: Sequence[Rule], space: Space, threads: int) -> None:
        self._rules, self._space, self._threads = rules, space, threads

    def load(self, boards: Boards, rules: Numbers) -> None:
        (board,) = boards
        rule = bare(self._rules[rules[0]], self._space.dimensions)
        settings = Settings(rule, self._space, self._threads, Memory())
        self._stepper = Stepper(from_states(board), 0, settings, "auto")

    def step(self, generations: int, pause: Pause) -> None:
        goal = self._stepper.generation + generations
        while (left := goal - self._stepper.generation) > 0:
            self._stepper.advance(left)
            pause()

    def read(self, boards: Boards) -> None:
        assert self._space.board
        boards[0] = self._stepper.cells().state_window(self._space.board).reshape(boards[0].shape)

    def mark(self, boards: Boards) -> None:
        self._cells_then = self._stepper.cells()

    def watch(self, most: int, pause: Pause) -> NDArray[np.bool_]:
        self.step(1, pause)
        is_as_full = self._stepper.population() == self._cells_then.population
        return np.array([[is_as_full and self._stepper.cells().same_as(self._cells_then)]])
