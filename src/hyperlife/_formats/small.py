"""Reads the plainest small RLE and pictures in a few microseconds, into one Python integer.

Whatever it reads, the full readers read alike. It leaves all else to them, errors included.
"""

import re
from functools import lru_cache

from .._cells.bitmap import SIDE, WordCells

_LONGEST = 1024
_RLE = re.compile(
    r"(?:x ?= ?([0-9]{1,2}), ?y ?= ?([0-9]{1,2})(?:, ?rule ?= ?([bB][1-8]*/?[sS][0-8]*))?\n)?"
    r"([0-9bo$\n]*+)!\n*"
)
_PICTURE = re.compile(r"(?=.*\.)[.#]++(?:(?: [.#]++)*+|(?:\n[.#]++)*+\n?)")
_RUN = re.compile(r"([1-9][0-9]?)?([bo])")
_BITS = str.maketrans(".#bo", "0101")


def read_small(text: str) -> tuple[WordCells, str | None] | None:
    """The cells, and the rule if one is named."""
    if len(text) > _LONGEST:
        return None
    if match := _RLE.fullmatch(text):
        claimed_width, claimed_height, rule, body = match.groups()
        if body[-1:].isdigit() or (not claimed_width and "\n" in body):
            return None
        bits = used = y = 0
        for runs in body.split("$"):
            row, rows = _row(runs)
            bits |= row << SIDE * y
            used |= row
            y += rows
        width, height = used.bit_length(), (bits.bit_length() + SIDE - 1) // SIDE
        if claimed_width and (width > int(claimed_width) or height > int(claimed_height)):
            return None
    elif _PICTURE.fullmatch(text):
        lines, rule = text.split(), None
        width, height = len(lines[0]), len(lines)
        if len(set(map(len, lines))) > 1:
            return None
        bits = int("".join([line.ljust(SIDE, ".") for line in lines]).translate(_BITS)[::-1], 2)
    else:
        return None
    if not bits or width > SIDE or height > SIDE:
        return None
    return WordCells.trimmed(bits, 0, 0), rule


@lru_cache(2**10)
def _row(runs: str) -> tuple[int, int]:
    """A row's cells, and how many rows its `$` moves down. A row in doubt is too wide to take."""
    cells = runs.rstrip("0123456789")
    rows = runs[len(cells) :] or "1"
    if _RUN.sub("", cells).strip("\n") or len(rows) > 2 or rows[0] == "0":
        return 1 << SIDE, 1
    spelled = "".join([cell * int(count or 1) for count, cell in _RUN.findall(cells)])
    return int(spelled.translate(_BITS)[::-1] or "0", 2), int(rows)
