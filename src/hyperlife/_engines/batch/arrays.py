"""Small boards under one rule of any family, in NumPy."""

import numpy as np

from ..._rules import Transition
from ..._space import Space
from .margin import margin_of
from .runner import Boards, Numbers, Pause, Runner


class Arrays(Runner):
    def __init__(self, transition: Transition, space: Space) -> None:
        self._transition = transition
        self._margin = margin_of(space, transition.neighbourhood.range)

    def load(self, boards: Boards, rules: Numbers) -> None:
        self._boards = boards

    def step(self, generations: int, pause: Pause) -> None:
        margin = self._margin
        padded = np.zeros((len(self._boards), *margin.shape), np.uint8)
        inside, flat = padded[:, *margin.inside], padded.reshape(len(padded), -1)
        for _ in range(generations):
            pause()
            inside[...] = self._boards
            if len(margin.copies):
                flat[:, margin.copies] = flat.take(margin.originals, axis=1)
            self._boards = self._transition.apply(padded, len(margin.shape))

    def read(self, boards: Boards) -> None:
        boards[...] = self._boards
