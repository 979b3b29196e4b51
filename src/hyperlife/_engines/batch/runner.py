"""What runs a group of boards, and the two ways that need no kernel of their own."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from ..._base.machine import Memory
from ..._base.threads import Pause
from ..._cells import from_states
from ..._rules import Rule, Transition, bare
from ..._space import Space
from ..base import Settings
from ..padded import FlatIndices, PaddedBoards

Boards = NDArray[np.uint8]  # [board, ..., y, x], contiguous


class Runner(ABC):
    """One thread's workspace, which serves group after group."""

    @abstractmethod
    def load(self, boards: Boards, rules: FlatIndices) -> None:
        """Take a group, with the number of each board's rule within the part."""

    @abstractmethod
    def step(self, generations: int, pause: Pause) -> None: ...

    @abstractmethod
    def read(self, boards: Boards) -> None:
        """Write the present states."""

    def record(self, frames: Boards, pause: Pause) -> None:
        """Step once for each frame of `[board, time, ..., y, x]`, and write the states there."""
        now = np.empty_like(frames[:, 0])
        for time in range(frames.shape[1]):
            self.step(1, pause)
            self.read(now)
            frames[:, time] = now

    def mark(self, boards: Boards) -> None:
        """Remember the present states, which `read` has just put in `boards`."""
        self._marked = boards

    def watch(self, most: int, pause: Pause) -> NDArray[np.bool_]:
        """Step 1 to `most` times. Entry [board, step] says whether it was then as marked."""
        self.step(1, pause)
        now = np.empty_like(self._marked)
        self.read(now)
        same = (now == self._marked).reshape(len(now), -1)
        return np.asarray(same.all(axis=1, keepdims=True))


class Arrays(Runner):
    """Boards under one rule of any family, in NumPy."""

    def __init__(self, transition: Transition, space: Space, count: int) -> None:
        self._boards = PaddedBoards(transition, space, count)

    def load(self, boards: Boards, rules: FlatIndices) -> None:
        self._boards.write(boards)

    def step(self, generations: int, pause: Pause) -> None:
        for _ in range(generations):
            pause()
            self._boards.step()

    def read(self, boards: Boards) -> None:
        self._boards.read(boards)

    def record(self, frames: Boards, pause: Pause) -> None:
        for time in range(frames.shape[1]):
            self.step(1, pause)
            self.read(frames[:, time])


class Universes(Runner):
    """One board at a time, on whichever engine suits it."""

    def __init__(self, rule: Rule, space: Space, threads: int) -> None:
        self._settings = Settings(bare(rule, space.dimensions), space, threads, Memory())

    def load(self, boards: Boards, rules: FlatIndices) -> None:
        from ..auto.stepper import Stepper

        (board,) = boards
        self._stepper = Stepper(from_states(board), 0, self._settings, "auto")

    def step(self, generations: int, pause: Pause) -> None:
        goal = self._stepper.generation + generations
        while (left := goal - self._stepper.generation) > 0:
            self._stepper.advance(left)
            pause()

    def read(self, boards: Boards) -> None:
        assert self._settings.space.board
        states = self._stepper.cells().state_window(self._settings.space.board)
        boards[0] = states.reshape(boards.shape[1:])

    def record(self, frames: Boards, pause: Pause) -> None:
        self._stepper.expect(frames.shape[1])
        super().record(frames, pause)

    def mark(self, boards: Boards) -> None:
        self._cells_then = self._stepper.cells()

    def watch(self, most: int, pause: Pause) -> NDArray[np.bool_]:
        self.step(1, pause)
        is_as_full = self._stepper.population() == self._cells_then.population
        return np.array([[is_as_full and self._stepper.cells().same_as(self._cells_then)]])
