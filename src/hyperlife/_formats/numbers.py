"""Arrays of whole numbers as decimal text, and cells in batches to spell that way."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._cells import Cells, Coordinates, States
from .._cells.base import slices, translated
from .._space import corner, lengths, volume

# Indexed [item, character]. Zero bytes are padding, which `joined` drops.
Characters = NDArray[np.uint8]

_VALUES_A_BATCH = 2**18


def spelled(numbers: NDArray[Any]) -> Characters:
    if numbers.dtype == object:
        return numbers.astype(np.bytes_).view(np.uint8).reshape(len(numbers), -1)
    rest = np.abs(numbers)
    largest = int(rest.max(initial=0))
    rest = rest.astype(np.min_scalar_type(largest))
    characters = np.zeros((len(numbers), 1 + len(str(largest))), np.uint8)
    characters[numbers < 0, 0] = ord("-")
    characters[:, -1] = rest % 10 + ord("0")
    for column in range(characters.shape[1] - 2, 0, -1):
        rest //= 10
        characters[:, column] = (rest % 10 + ord("0")) * (rest > 0)
    return characters


def joined(characters: Characters) -> bytes:
    return characters.tobytes().translate(None, b"\0")


def spelled_rows(rows: Coordinates, separator: str) -> bytes:
    """A line of numbers for each row."""
    ends = np.full(rows.shape, ord(separator), np.uint8)
    ends[:, -1] = ord("\n")
    return joined(np.hstack([spelled(rows.reshape(-1)), ends.reshape(-1, 1)]))


def batches(cells: Cells) -> Iterator[Coordinates]:
    """The cells in reading order, a few at a time. A crowded box is never listed whole."""
    return (rows for rows, _ in batches_with_states(cells.occupied))


def batches_with_states(cells: Cells) -> Iterator[tuple[Coordinates, States]]:
    box = cells.bounds
    if box and cells.population > _VALUES_A_BATCH and volume(box) < 32 * cells.population:
        for part in slices(box):
            window = cells.state_window(part).reshape(-1)
            keys = np.flatnonzero(window != 0)
            states = window[keys] if cells.top_state > 1 else np.ones(len(keys), np.uint8)
            rows = np.empty((len(keys), cells.dimensions), np.int64)
            for axis, length in enumerate(lengths(part)):
                keys, rows[:, axis] = np.divmod(keys, length)
            yield from _cut(translated(rows, corner(part)), states)
    else:
        yield from _cut(cells.coordinates(), cells.listed_states())


def _cut(rows: Coordinates, states: States) -> Iterator[tuple[Coordinates, States]]:
    count = max(1, _VALUES_A_BATCH // rows.shape[1])
    for start in range(0, len(rows), count):
        yield rows[start : start + count], states[start : start + count]
