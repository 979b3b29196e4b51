"""What a printout claims: ours, the exercise's, the puzzle's or a student's.

`scanner` turns the text into items, with `rows`, `values` and `phrases` for three kinds of line,
and `assembly` puts the items into runs of cycles. None of them sees the truth.

Here are the words and marks of our own printouts, which their writer needs too.
"""

from functools import cache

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


@cache
def states_by_mark(width: int) -> dict[str, int]:
    marks = _SINGLE if width == 1 else ["..", *(f"{state:02X}" for state in range(1, 256))]
    return {mark: state for state, mark in enumerate(marks)}
