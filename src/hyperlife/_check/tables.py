"""Totals with no printout around them: a list, a table, or lines of JSON."""

import csv
import json
import re
from itertools import pairwise

from .._base.text import quoted
from .._formats.parsing.rows import is_prose, line_error
from .._formats.printout.parser import Block, whole
from .marks import has_digit_rows

_Line = tuple[int, str]  # its place in the text, and its characters

_NUMBERS = re.compile(r"[\[(]?\s*+[0-9]{1,100000}+(?:[\s,;:]++[0-9]{1,100000}+)*+[\s,;]*+[\])]?")
_COUNT = re.compile(r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,100000})(?:\.0{1,2})?")
_CYCLE_COLUMN = re.compile(r"(?:cycle|gen|generation|step|iteration|round)s?|n|t")
_TOTAL_COLUMN = re.compile(r"[a-z _]{0,20}(?:total|active|live|pop|count|cells|cubes)[a-z _]{0,20}")
_MAX_LINES_ABOVE = 20


def bare_totals(text: str, origin: str) -> list[Block]:
    """A block for each total, or none if the text is something else."""
    lines = [(line.start(), line[0].rstrip()) for line in re.finditer(r".+", text)]
    lines = [(at, line) for at, line in lines if line and not line.startswith("```")]
    named = _from_json(lines) or _from_columns(lines, text, origin)
    return named if named or has_digit_rows(text) else _from_numbers(lines)


def _total(at: int, cycle: int | None, total: int) -> Block:
    return Block(at, cycle, total=total, total_at=at)


def _from_json(lines: list[_Line]) -> list[Block]:
    """The output of `hyperlife run --json`."""
    blocks = []
    for at, line in lines:
        try:
            entry = json.loads(line, parse_int=whole)
            cycle, total = entry["generation"], entry["population"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return []
        if type(cycle) is not int or type(total) is not int or cycle < 0:
            return []
        blocks.append(_total(at, cycle, total))
    return blocks


def _from_columns(lines: list[_Line], text: str, origin: str) -> list[Block]:
    """A table whose header names a column of cycles and a column of totals."""
    if not (header := _find_header(lines)):
        return []
    index, separator, columns = header
    blocks = []
    for at, line in lines[index + 1 :]:
        if not line.strip(',;\t|"-: '):
            continue
        fields = _fields(line, separator)
        numbers = []
        for field in (fields[column] if column < len(fields) else "" for column in columns):
            if not (count := _COUNT.fullmatch(field)):
                number = text.count("\n", 0, at) + 1
                raise line_error(
                    origin, number, f"{quoted(field)} is not a whole number in digits."
                )
            numbers.append(whole(count[1].replace(",", "")))
        blocks.append(_total(at, *numbers))
    return blocks


def _find_header(lines: list[_Line]) -> tuple[int, str, tuple[int, int]] | None:
    """Which line it is, its separator, and the columns of the cycle and the total."""
    for index, (_, line) in enumerate(lines[:_MAX_LINES_ABOVE]):
        for separator in ",;\t|":
            names = _fields(line[:1000].lower(), separator)
            cycles, totals = (
                [column for column, name in enumerate(names) if kind.fullmatch(name)]
                for kind in (_CYCLE_COLUMN, _TOTAL_COLUMN)
            )
            if cycles and totals:
                return index, separator, (cycles[0], totals[0])
    return None


def _fields(line: str, separator: str) -> list[str]:
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [field.strip() for field in fields]


def _from_numbers(lines: list[_Line]) -> list[Block]:
    """Totals alone, or a cycle and a total on each line, under an optional line of words."""
    if lines and is_prose(lines[0][1]) and not re.search("[0-9#]", lines[0][1]):
        lines = lines[1:]
    if not all(_NUMBERS.fullmatch(line) for _, line in lines):
        return []
    rows = [(at, list(map(whole, re.findall("[0-9]+", line)))) for at, line in lines]
    are_pairs = len(rows) > 1 and all(len(row) == 2 for _, row in rows)
    # "5,101" and "6,112" are cycles and totals, but "3,384" and "5,160" are thousands.
    counts_up = are_pairs and all(b[0] - a[0] == 1 for (_, a), (_, b) in pairwise(rows))
    if not counts_up and all(_COUNT.fullmatch(line.strip()) for _, line in lines):
        return [_total(at, None, whole(line.replace(",", "").strip())) for at, line in lines]
    if are_pairs:
        return [_total(at, *row) for at, row in rows]
    if len(rows) > 1 and any(len(row) > 1 for _, row in rows):
        return []
    return [_total(at, None, total) for at, row in rows for total in row]
