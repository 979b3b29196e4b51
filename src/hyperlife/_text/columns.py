"""Lines of whole numbers, read into an array."""

import re
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from .._base.machine import Memory
from .._base.text import quoted
from .._cells import Coordinates
from .._cells.base import narrowed
from .lines import MAX_DIGITS, Source
from .sheets import values_of

_CHUNK = 2**18
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[., '][0-9]{3})+")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]{1,3})?")


@dataclass(frozen=True)
class Layout:
    width: int  # columns past these must be empty
    wanted: list[int]
    separator: str | None = None  # None means spaces
    comment: str = "#"


def integer_rows(source: Source, start: int, layout: Layout) -> Coordinates:
    """The wanted columns of each line from `start` on. Empty rows and comments are skipped."""
    parts = [np.empty((0, len(layout.wanted)), np.int64)]
    held = 0
    memory = Memory()
    while start < len(source.text):
        stop = source.line_end(start + _CHUNK)
        rows = _plain_rows(source.text[start:stop], layout)
        parts.append(_any_rows(source, start, stop, layout) if rows is None else rows)
        held += parts[-1].nbytes
        memory.require(4 * held, f"Reading {source.origin}")
        start = stop + 1
    return narrowed(np.concatenate(parts))


def _plain_rows(text: str, layout: Layout) -> Coordinates | None:
    """The fast way, for nothing but small integers. None if the text is anything else."""
    separator = layout.separator
    text = text.replace("\t", " ") if separator != "\t" else text
    shape = text.encode(errors="replace").translate(_DIGITS_TO_ZERO)
    odd = shape.translate(None, f"0+- \n{separator or ''}".encode())
    if odd or b"0" not in shape or b"0" * 19 in shape:
        return None
    try:
        rows = np.loadtxt(text.split("\n"), np.int64, None, separator, ndmin=2)
    except ValueError:
        return None
    return rows[:, layout.wanted] if rows.shape[1] == layout.width else None


def _any_rows(source: Source, at: int, stop: int, layout: Layout) -> Coordinates:
    wanted, least = layout.wanted, max(layout.wanted) + 1
    rows = []
    for line in source.text[at:stop].split("\n"):
        values = values_of(line, layout.separator)
        while values and not values[-1]:
            values.pop()
        if values and not f"{values[0]} ".startswith(layout.comment):
            if not least <= len(values) <= layout.width:
                found = sum(column < len(values) for column in wanted)
                found += max(0, len(values) - layout.width)
                raise source.error(
                    at, f"expected {len(wanted)} numbers, not {found}: {quoted(line.strip())}."
                )
            rows.append([_integer(values[i], layout.separator, source, at) for i in wanted])
        at += len(line) + 1
    return narrowed(np.array(rows, object).reshape(-1, len(wanted)))


def _integer(value: str, separator: str | None, source: Source, at: int) -> int:
    """A whole number as a spreadsheet may spell it: 3, 3.0, 3,00 or 3.0e+00."""
    plain = value.replace("−", "-")
    if len(plain) > MAX_DIGITS:
        raise source.error(at, f"a number is past the limit of {MAX_DIGITS:,} digits.")
    if plain.isascii() and plain.removeprefix("-").isdigit():
        return int(plain)
    if not plain:
        raise source.error(at, "a value is empty.")
    if _GROUPED.fullmatch(plain) and not (separator == "," and "." in plain):
        fault = "may have a thousands separator or decimals. Write it in plain digits"
    elif not _NUMBER.fullmatch(plain):
        fault = "is not a whole number"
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
