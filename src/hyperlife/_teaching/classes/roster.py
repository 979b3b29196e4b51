"""The names of a class: one a line, or a column of a spreadsheet."""

import re
import unicodedata
from itertools import islice, pairwise
from typing import NamedTuple

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._text.lines import line_error
from ..._text.sheets import SEPARATORS, rows_of
from .names import identity

MAX_STUDENTS = 10_000
_MAX_NAME = 200
_MAX_ROWS_ABOVE = 20
# Headers with only their letters: two that make a name together, and the others, the best first.
_GIVEN, _FAMILY = r"first(?:name)?|givenname|forename", r"last(?:name)?|surname|familyname"
_HEADERS = (
    (r"(?:full|student|pupil)?s?names?",),
    (r"students?|pupils?",),
    (r"user(?:name)?|login(?:id)?",),
)
_OTHER_HEADER = re.compile(r"(?:student)?(?:id|no|number)|e?mail(?:address)?|group|class|section")
_NOT_A_STUDENT = re.compile(r"(?i)(?:grand )?total\b.*|sum|count|points possible|sep=.")
_CODE = re.compile("[0-9@]")
_TITLE = re.compile(r"(?i)[0-9:]|\b(?:class|roster|list|export)")

_Rows = list[tuple[int, list[str]]]


class Roster(NamedTuple):
    names: list[str]
    notices: list[str]


def read_roster(text: str, origin: str, column: str | None = None) -> Roster:
    """`column` is a header, or a number from 1."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)  # colours, from a terminal
    text = re.sub(r"(?m)^[ \t]*+#(?:[ #][^,;\t\n]*+|(?=.*: ).*+)?$", "", text)
    if column is not None and column.isdecimal():
        rows, columns = _numbered_column(text, origin, int(column))
    elif table := _under_header(text, origin, column):
        rows, columns = table
    elif column is not None:
        raise BadValueError(f"{origin} has no column {quoted(column)}.")
    else:
        rows, columns = _plain_list(text, origin), [0]

    notices = []
    lines: dict[str, int] = {}
    names = []
    for line, cells in rows:
        parts = (cells[at] for at in columns if at < len(cells))
        name = unicodedata.normalize("NFC", " ".join(" ".join(parts).split()))
        if not name or _NOT_A_STUDENT.fullmatch(name):
            what = f"{quoted(name)} is not a student" if name else "there is no name"
            notices.append(f"{origin}, line {line}: {what}, so the row is left out.")
            continue
        if len(name) > _MAX_NAME or any("\n" in cells[at] for at in columns if at < len(cells)):
            raise line_error(origin, line, f"{quoted(name)} is too long for a name, or two lines.")
        if (first := lines.setdefault(identity(name), line)) != line:
            raise line_error(
                origin,
                line,
                f"{quoted(name)} is also on line {first}. Add an initial or a number to one, "
                "or choose another column with --column.",
            )
        names.append(name)
    if not names:
        raise BadValueError(f"{origin} has no names.")
    if len(names) > MAX_STUDENTS:
        raise BadValueError(f"{origin} is past the limit of {MAX_STUDENTS:,} names.")
    return Roster(names, notices)


def _letters(header: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"\(.*\)", "", header)).casefold()


def _under_header(text: str, origin: str, column: str | None) -> tuple[_Rows, list[int]] | None:
    """The rows under the best header, and the columns that hold the name."""
    found = []
    for separator in SEPARATORS:
        for line, cells in islice(rows_of(text, separator, origin), _MAX_ROWS_ABOVE):
            if columns := _name_columns(list(map(_letters, cells)), column):
                found.append((sum(map(bool, cells)), len(cells), line, separator, cells, columns))
    if not found:
        return None
    # A title such as "Students" may stand above the header, which is wider.
    *_, top, separator, header, columns = max(found, key=lambda row: row[:3])
    if len(header) == 1:
        return _one_column("\n" * top + "\n".join(text.split("\n")[top:]), origin), [0]
    rows = [
        (line, cells)
        for line, cells in rows_of(text, separator, origin)
        if line > top and cells != header
    ]
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise line_error(
                origin,
                line,
                f"this row has more values than the header. Put quotation marks around a name "
                f"that holds {quoted(separator)}.",
            )
    return rows, columns


def _name_columns(headers: list[str], column: str | None) -> list[int]:
    def first(kind: str) -> int | None:
        return next((at for at, header in enumerate(headers) if re.fullmatch(kind, header)), None)

    if column is not None:
        return [headers.index(_letters(column))] if _letters(column) in headers else []
    # Beside a surname, "name" is the first name; and beside a first name, the surname.
    pairs = [(_GIVEN, _FAMILY), ("name", _FAMILY), (_GIVEN, "name")]
    for kinds in [("(?:full|student)name",), *pairs, *_HEADERS]:
        columns = [at for at in map(first, kinds) if at is not None]
        if len(columns) == len(kinds):
            return columns
    return []


def _numbered_column(text: str, origin: str, number: int) -> tuple[_Rows, list[int]]:
    tables = (list(rows_of(text, separator, origin)) for separator in SEPARATORS)
    rows = max(tables, key=lambda rows: min((len(cells) for _, cells in rows), default=0))
    if not rows or not 1 <= number <= max(len(cells) for _, cells in rows):
        raise BadValueError(f"{origin} has no column {number}. The first is 1.")
    top, *below = (cells for _, cells in rows)
    # In any language, a header has words above the columns of numbers and addresses.
    heads_numbers = len(below) > 1 and any(
        head.strip() and not _CODE.search(head) and all(map(_CODE.search, column))
        for head, *column in zip(top, *below, strict=False)
    )
    return rows[heads_numbers or _is_header(top) :], [number - 1]


def _is_header(cells: list[str]) -> bool:
    headers = list(map(_letters, cells))
    return bool(_name_columns(headers, None)) or any(map(_OTHER_HEADER.fullmatch, headers))


def _plain_list(text: str, origin: str) -> _Rows:
    rows = _one_column(text, origin)
    if rows and _is_header(re.split(f"[{SEPARATORS}]", rows[0][1][0])):
        if len(re.split(f"[{SEPARATORS}]", rows[0][1][0])) > 1:
            raise _several_columns(origin, rows[0][0])
        return rows[1:]
    # A line that stands apart above a close list may be a title, or may be a name.
    gaps = [after[0] - before[0] > 1 for before, after in pairwise(rows)]
    apart = rows[: gaps.index(True) + 1] if gaps.count(True) == 1 and True in gaps[:3] else []
    looks = [bool(_TITLE.search(cells[0])) for _, cells in rows]
    if any(looks[: len(apart)]) and not any(looks[len(apart) :]):
        raise line_error(
            origin,
            rows[0][0],
            f"{quoted(rows[0][1][0])} may be a title. Remove it or the blank line under it, "
            "or put the header 'name' above the names.",
        )
    return rows


def _one_column(text: str, origin: str) -> _Rows:
    """Whole lines, so that a name may be written "Family, Given"."""
    rows = []
    for line, written in enumerate(text.split("\n"), 1):
        name = re.sub(r'^(?:""|[\s,;|])++|(?:[\s,;|]|(?<=[,;\t])"")++$', "", written[:1000])
        if re.fullmatch(r'"(?:[^"]|"")*+"', name):
            name = name[1:-1].replace('""', '"')
        elif re.search(r'[;\t|]|,.*[,@0-9]|[@0-9].*,|,\S|",', name):
            raise _several_columns(origin, line)
        if name.strip() and not re.fullmatch(r"[-=~_: ]{3,}", name):
            rows.append((line, [name]))
    return rows


def _several_columns(origin: str, line: int) -> BadValueError:
    return line_error(
        origin,
        line,
        "there are several columns, and none is headed 'name'. Choose one with --column.",
    )
