"""The words of our own printouts, and their marks: one a cell up to state 35, and past that two."""

from functools import cache

import numpy as np

from ..._cells import States

VERSION = 2
VERSION_WORDS = "Printout from hyperlife, version"
SUMMARY_WORDS = "Too large to print."
SUMMARY_ADVICE = "Save it with -o FILE.hyperlife, or draw it with -o FILE.png."
BACKGROUND_WORDS = "Background: live, so # marks the dead cells"
# By the characters to a cell. A cycle with no such line has only `.` and `#`.
KEYS = {
    1: "Key: . is state 0 and # is 1, then 2 to 9, A for 10 and so on",
    2: "Key: each cell is its state in two hexadecimal digits, or .. for 0",
}
_SINGLE = ".#23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def width_for(top_state: int) -> int:
    return 1 if top_state < len(_SINGLE) else 2


def spelled(grid: States, width: int) -> list[str]:
    """The rows of a grid of states."""
    text = np.array(list(_states_by_mark(width)), np.bytes_)[grid].tobytes().decode()
    length = width * grid.shape[-1]
    return [text[start : start + length] for start in range(0, len(text), length)]


def states_in(row: str, width: int) -> bytes | None:
    """None if some mark is no state."""
    marks = row if width == 1 else (row[at : at + 2] for at in range(0, len(row), 2))
    try:
        return bytes(map(_states_by_mark(width).__getitem__, marks))
    except KeyError:
        return None


@cache
def _states_by_mark(width: int) -> dict[str, int]:
    marks = _SINGLE if width == 1 else ["..", *(f"{state:02X}" for state in range(1, 256))]
    return {mark: state for state, mark in enumerate(marks)}
