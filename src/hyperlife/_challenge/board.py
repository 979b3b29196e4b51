"""A board's cells as one Python integer, and stepping it in slices.

A margin of one cell, zero between steps, surrounds each layer: cell (x, y) is bit
`(y + 1) * stride + x + 1` of its layer, where `stride` is `width + 2`. Layers follow one another,
z changing fastest.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeVar

State = TypeVar("State")


class Board(ABC):
    """The shape, edges and rule of a board. Its cells are the integers that the methods take."""

    def __init__(self, size: tuple[int, ...]) -> None:
        self.size = size
        self.width, self.height = size[:2]
        self.layers = math.prod(size[2:])
        self.stride = self.width + 2
        self.bits = self.stride * (self.height + 2) * self.layers
        layer = "1".zfill(self.stride) * self.height
        between = "0" * 2 * self.stride
        self.left_column = int(between.join([layer] * self.layers), 2) << self.stride + 1
        self.inside = (self.left_column << self.width) - self.left_column

    def advance(self, cells: int, generations: int) -> int:
        """The cells so many generations later."""
        return next(end for end in self.advance_in_slices(cells, generations) if end is not None)

    @abstractmethod
    def advance_in_slices(self, cells: int, generations: int) -> Iterator[int | None]:
        """Yield None after each short slice of the work of `advance`, and then its result."""


def repeat(
    step: Callable[[State], State], state: State, times: int, steps_a_slice: int
) -> Iterator[State | None]:
    """Yield None after each slice of steps, and then the last state.

    Brent's method skips whole cycles: each state is compared with a landmark that moves ever
    more rarely.
    """
    landmark, landmark_at = state, 0
    done = 0
    while done < times:
        state = step(state)
        done += 1
        if state == landmark:
            times = done + (times - done) % (done - landmark_at)
        elif done > landmark_at + (landmark_at >> 2) + 1:
            landmark, landmark_at = state, done
        if done % steps_a_slice == 0:
            yield None
    yield state
