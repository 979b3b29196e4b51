"""The names of a class: one a line, or a column of a spreadsheet."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from .._base.errors import BadValueError
from .._base.text import quoted
from .._text.lines import line_error
from .._text.sheets import SEPARATORS, SheetHeader, column_name, find_header, rows_of
from .assigning import identity

MAX_STUDENTS = 10_000
_MAX_NAME = 200
# The kinds of column that make a name, the best first. Beside a surname, "name" is the first name.
_NAMES = (
    ("full_name",),
    ("given_name", "family_name"),
    ("name", "family_name"),
    ("given_name", "name"),
    ("name",),
    ("student",),
    ("login",),
    ("identifier",),
)
_NOT_A_STUDENT = re.compile(
    r"(?i)(?:grand )?total\b.*|sum|count|points possible|class average|student, test|sep=."
)
_NOT_IN_A_TABLE = ("date", "points")
_CODE = re.compile("[0-9@]")
_TITLE = re.compile(r"(?i)[0-9:]|\b(?:class|roster|list|export)")

_RosterRows = list[tuple[int, list[str]]]


class Roster(NamedTuple):
    ids: dict[str, tuple[str, ...]]  # each name's logins, ids and other spellings
    notices: list[str]


def read_roster(text: str, origin: str, column: str | None = None) -> Roster:
    """`column` is a header, or a number from 1."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)  # colours, from a terminal
    text = re.sub(r"(?m)^[ \t]*+#(?:[ #][^,;\t\n]*+|(?=.*: ).*+)?$", "", text)
    others: list[int] = []
    if column is not None and column.isdecimal():
        rows, columns = _numbered_column(text, origin, int(column))
    elif header := find_header(text, lambda row: _name_columns(row, column)):
        columns = _name_columns(header, column)
        others = header.columns("login", "id", "identifier", "github", "full_name")
        if len(header.cells) == 1:
            rows = [row for row in _one_column(text, origin, header.line) if row[1] != header.cells]
        else:
            rows = list(header.rows(text, origin))
    elif column is not None:
        raise BadValueError(f"{origin} has no column {quoted(column)}.")
    else:
        rows, columns = _plain_list(text, origin), [0]

    notices = []
    lines: dict[str, int] = {}
    found = {}
    for line, cells in rows:
        parts = (cells[at] for at in columns if at < len(cells))
        name = unicodedata.normalize("NFC", " ".join(" ".join(parts).split()))
        is_caption = len(cells) > 1 and name.lower() in _NOT_IN_A_TABLE
        if not name or is_caption or _NOT_A_STUDENT.fullmatch(name):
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
        found[name] = tuple(
            dict.fromkeys(_id(cells[at]) for at in others if at not in columns and cells[at])
        )
    if not found:
        raise BadValueError(f"{origin} has no names.")
    if len(found) > MAX_STUDENTS:
        raise BadValueError(f"{origin} is past the limit of {MAX_STUDENTS:,} names.")
    return Roster(found, notices)


def _id(cell: str) -> str:
    """One word: an address without its host, and Moodle's `Participant 41` as its number."""
    return "_".join(re.sub(r"@.*|^Participant (?=[0-9])|\.0$", "", cell[:_MAX_NAME]).split())


def _name_columns(header: SheetHeader, column: str | None) -> list[int]:
    if column is not None:
        return [at for at, name in enumerate(header.names) if name == column_name(column)][:1]
    # In GitHub Classroom's roster, "name" is whatever an account calls itself.
    is_github = header.columns("github")
    for kinds in [("identifier",), *_NAMES] if is_github else _NAMES:
        columns = [at for kind in kinds for at in header.columns(kind)[:1]]
        if len(set(columns)) == len(kinds):
            return columns
    return []


def _numbered_column(text: str, origin: str, number: int) -> tuple[_RosterRows, list[int]]:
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
    header = SheetHeader(0, None, cells)
    return bool(_name_columns(header, None) or header.columns("id", "group"))


def _plain_list(text: str, origin: str) -> _RosterRows:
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


def _one_column(text: str, origin: str, above: int = 0) -> _RosterRows:
    """Whole lines, so that a name may be written "Family, Given"."""
    rows = []
    for line, written in enumerate(text.split("\n")[above:], above + 1):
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
