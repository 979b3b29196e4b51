"""What runs a group of boards."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Boards = NDArray[np.uint8]  # [board, ..., y, x], contiguous
Numbers = NDArray[np.intp]
# Called about ten times a second or more. It raises once the work is no longer wanted.
Pause = Callable[[], object]


class Runner(ABC):
    """One thread's workspace, which serves group after group."""

    @abstractmethod
    def load(self, boards: Boards, rules: Numbers) -> None:
        """Take a group, with the number of each board's rule within the part."""

    @abstractmethod
    def step(self, generations: int, pause: Pause) -> None: ...

    @abstractmethod
    def read(self, boards: Boards) -> None:
        """Write the present states."""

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
