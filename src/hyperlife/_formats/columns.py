"""Lines of whole numbers, read into an array."""

import re
from decimal import Decimal

import numpy as np

from .._cells import Coordinates
from .._cells.base import narrowed
from .._memory import Memory
from .._text import quoted
from .lines import MAX_DIGITS, Source

_CHUNK = 2**18
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_NUMBER = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]{1,3})?")


def integer_rows(
    source: Source, start: int, separator: str | None, columns: list[int]
) -> Coordinates:
    """These columns of each line from `start` on. Later columns must be empty.

    A separator of None means spaces. Empty rows and `#` comments are skipped.
    """
    parts = [np.empty((0, len(columns)), np.int64)]
    held = 0
    memory = Memory()
    while start < len(source.text):
        stop = source.line_end(start + _CHUNK)
        rows = _plain_rows(source.text[start:stop], separator, max(columns) + 1)
        parts.append(
            _any_rows(source, start, stop, separator, columns) if rows is None else rows[:, columns]
        )
        held += parts[-1].nbytes
        memory.require(4 * held, f"Reading {source.origin}")
        start = stop + 1
    return narrowed(np.concatenate(parts))


def _plain_rows(text: str, separator: str | None, width: int) -> Coordinates | None:
    """The fast way, for nothing but small integers. None if the text is anything else."""
    text = text.replace("\t", " ") if separator != "\t" else text
    shape = text.encode(errors="replace").translate(_DIGITS_TO_ZERO)
    odd = shape.translate(None, f"0+- \n{separator or ''}".encode())
    if odd or b"0" not in shape or b"0" * 19 in shape:
        return None
    try:
        rows = np.loadtxt(text.split("\n"), np.int64, None, separator, ndmin=2)
    except ValueError:
        return None
    return rows if rows.shape[1] == width else None


def _any_rows(
    source: Source, at: int, stop: int, separator: str | None, columns: list[int]
) -> Coordinates:
    width = max(columns) + 1
    rows = []
    for line in source.text[at:stop].split("\n"):
        values = [value.strip() for value in line.replace('"', "").split(separator)]
        while values and not values[-1]:
            values.pop()
        if values and not values[0].startswith("#"):
            if len(values) != width:
                found = len(values) - min(len(values), width - len(columns))
                raise source.error(
                    at, f"Expected {len(columns)} numbers, not {found}: {quoted(line.strip())}."
                )
            rows.append([_integer(values[column], separator, source, at) for column in columns])
        at += len(line) + 1
    return narrowed(np.array(rows, object).reshape(-1, len(columns)))


def _integer(value: str, separator: str | None, source: Source, at: int) -> int:
    """A whole number as a spreadsheet may spell it: 3, 3.0, 3,00 or 3.0e+00."""
    plain = value.replace("−", "-")
    if len(plain) > MAX_DIGITS:
        raise source.error(at, f"A number is past the limit of {MAX_DIGITS:,} digits.")
    if plain.isascii() and plain.removeprefix("-").isdigit():
        return int(plain)
    if separator != "," and re.fullmatch(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}", plain):
        fault = "may have a thousands separator or decimals. Write it in plain digits"
    elif not _NUMBER.fullmatch(plain):
        fault = "is not a whole number" if plain else "is an empty value"
    else:
        number = Decimal(plain.replace(",", "."))
        numerator, denominator = number.as_integer_ratio()
        if denominator != 1:
            fault = "is not a whole number"
        elif int(number.as_tuple().exponent) > 0:
            fault = "may have been rounded. Write it in plain digits"
        else:
            return numerator
    raise source.error(at, f"{quoted(value)} {fault}.")
