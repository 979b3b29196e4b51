"""One board at a time, on whichever engine suits it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._cells import from_states
from .._document import Document
from .._rules import Rule, bare
from .._space import Space
from .._universe import Universe
from .runner import Boards, Numbers, Pause, Runner


class Universes(Runner):
    def __init__(self, rules: Sequence[Rule], space: Space, threads: int) -> None:
        self._rules, self._space, self._threads = rules, space, threads

    def load(self, boards: Boards, rules: Numbers) -> None:
        space = self._space
        (board,) = boards
        document = Document(from_states(board), edges=space.edges, size=space.size, seam=space.seam)
        rule = bare(self._rules[rules[0]], space.dimensions)
        self._universe = Universe(document, rule=rule, threads=self._threads)

    def step(self, generations: int, pause: Pause) -> None:
        self._universe.step(generations, progress=lambda _: pause())

    def read(self, boards: Boards) -> None:
        boards[0] = self._universe.to_array()

    def mark(self, boards: Boards) -> None:
        self._pattern = self._universe.pattern

    def watch(self, most: int, pause: Pause) -> NDArray[np.bool_]:
        self.step(1, pause)
        is_as_full = self._universe.population == self._pattern.population
        return np.array([[is_as_full and self._universe.pattern == self._pattern]])
