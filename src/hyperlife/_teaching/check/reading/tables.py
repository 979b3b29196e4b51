"""Totals with no printout around them: a list, a table, or lines of JSON."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from ...._base.text import quoted
from ...._formats.printout.parser import whole
from ...._text.lines import is_prose
from .claims import Block, Passed, Question, Reading, looks_like_cells
from .columns import header_of
from .marks import has_digit_rows
from .phrases import phrase_of

_Line = tuple[int, str]  # its number, and its characters

_LABEL = re.compile(r"[^0-9#\[({]++")
_PAIRS = re.compile(r"\{(?:[0-9]++: [0-9]++(?:, )?)++\}|\[(?:\([0-9]++, [0-9]++\)(?:, )?)++\]")
_NUMBERS = re.compile(r"[\[(]?\s*+[0-9]{1,100000}+(?:[\s,;:]++[0-9]{1,100000}+)*+[\s,;]*+[\])]?")
_COUNT = re.compile(r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,100000})(?:\.0{1,2})?")
_CYCLE_COLUMN = re.compile(r"(?:cycle|gen|generation|step|iteration|round|turn|tick)s?|n|t")
_TOTAL_COLUMN = re.compile(r"[a-z _]{0,20}(?:total|active|live|pop|count|cells|cubes)[a-z _]{0,20}")
_MAX_LINES_ABOVE = 20


def bare_totals(text: str, question: Question) -> tuple[Reading | None, bool]:
    """The totals, if the text is nothing else; and whether its numbers could also be cells."""
    top = list(islice(_lines(text), _MAX_LINES_ABOVE))
    reading = Reading(question.origin, _from_json(_lines(text)))
    if not reading.blocks and (header := _find_header(top)):
        _from_columns(reading, _lines(text), *header)
    if reading.blocks or has_digit_rows(text, question):
        return (reading if reading.blocks else None), False
    reading.blocks = _from_numbers(reading, _lines(text))
    are_pairs = any(block.cycle is not None for block in reading.blocks)
    may_be_cells = are_pairs or all(set(str(b.total)) <= {"0", "1"} for b in reading.blocks[:99])
    return (reading if reading.blocks else None), may_be_cells and ":" not in text


def _lines(text: str) -> Iterator[_Line]:
    for number, line in enumerate(re.finditer(r"(.*)\n?", text), 1):
        if line[1].strip():
            yield number, line[1].rstrip()


def _total(line: int, cycle: int | None, total: int) -> Block:
    return Block(line, cycle, total=total, total_line=line)


def _from_json(lines: Iterable[_Line]) -> list[Block]:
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
        if any(isinstance(entry[key], list) for key in entry.keys() - {"bounds", "size"}):
            return []  # it may show the cells too
        blocks.append(_total(at, cycle, total))
    return blocks


def _from_columns(
    reading: Reading, lines: Iterable[_Line], top: int, separator: str, columns: tuple[int, int]
) -> None:
    """A table whose header, on the line `top`, names a column of cycles and one of totals."""
    for at, line in lines:
        if at == top or not line.strip(',;\t|"-:=+ '):
            continue
        fields = _fields(line, separator)
        if at < top or not re.search("[0-9]", line) or line.startswith("# "):
            if not line.startswith("sep="):
                is_data = bool(re.search("[0-9]", line)) or looks_like_cells(line[:200])
                reading.passed.append(Passed(at, line[:200], is_data))
            continue
        numbers = []
        for field in (fields[column] if column < len(fields) else "" for column in columns):
            if not (count := _COUNT.fullmatch(field)):
                raise reading.error(at, f"{quoted(field)} is not a whole number in digits.")
            numbers.append(whole(count[1].replace(",", "")))
        reading.blocks.append(_total(at, *numbers))


def _find_header(lines: list[_Line]) -> tuple[int, str, tuple[int, int]] | None:
    """Which line it is, its separator, and the columns of the cycle and the total."""
    for at, line in lines:
        for separator in ",;\t| ":
            names = _fields(line[:1000].lower(), separator)
            cycles, totals = (
                [column for column, name in enumerate(names) if kind.fullmatch(name)]
                for kind in (_CYCLE_COLUMN, _TOTAL_COLUMN)
            )
            is_prose = separator == " " and (len(names) > 4 or re.search("[0-9:]", line))
            if cycles and totals and not is_prose and not {"x", "col"} & set(names):
                return at, separator, (cycles[0], totals[0])
    return None


def _fields(line: str, separator: str) -> list[str]:
    try:
        line = line.strip() if separator == " " else line
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [field.strip() for field in fields]


def _from_numbers(reading: Reading, all_lines: Iterable[_Line]) -> list[Block]:
    """Totals alone, or a cycle and a total on each line, under an optional line of words."""
    lines: list[_Line] = []
    for at, line in all_lines:
        if not lines and header_of(line):
            return []
        if not lines and (label := _LABEL.match(line)) and is_prose(label[0]):
            if phrase_of(at, label[0][:200]).names_other_data:
                return []
            line = line[label.end() :]
            if line and not re.search("[0-9][ ,]+[0-9]+[ ,]+[0-9]", line):
                return []
            if not line and not reading.passed and not re.search("(?i)initial|start", label[0]):
                reading.passed.append(Passed(at, label[0][:200], False))
                continue
        if not lines and _PAIRS.fullmatch(line):
            lines = [(at, pair) for pair in re.findall(r"[0-9]+[:,] ?[0-9]+", line)]
        elif _NUMBERS.fullmatch(line):
            lines.append((at, line))
        else:
            return []
    reading.passed.clear()
    rows = [(at, list(map(whole, re.findall("[0-9]+", line)))) for at, line in lines]
    are_pairs = len(rows) > 1 and all(len(row) == 2 for _, row in rows)
    # "5,101" and "6,112" are cycles and totals, but "3,384" and "5,160" are thousands.
    counts_up = are_pairs and all(b[0] - a[0] == 1 for (_, a), (_, b) in pairwise(rows))
    if not counts_up and all(_COUNT.fullmatch(line.strip()) for _, line in lines):
        return [_total(at, None, whole(line.replace(",", "").strip())) for at, line in lines]
    if are_pairs:
        rises = all(a[0] < b[0] for (_, a), (_, b) in pairwise(rows))
        is_set = rows[0][0] == rows[1][0] and not (counts_up and len(rows) > 2)
        return [_total(at, *row) for at, row in rows] if rises and not is_set else []
    if len(rows) > 1 and any(len(row) > 1 for _, row in rows):
        return []
    return [_total(at, None, total) for at, row in rows for total in row]
