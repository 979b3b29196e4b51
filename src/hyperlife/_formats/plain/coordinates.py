"""A bare list of live cells, one a line and x first, in any dimension."""

import re
from collections.abc import Sequence
from decimal import Decimal

from ..._base.errors import BadValueError
from ..._cells import CellList, Coordinates
from ..._document import Document, Doubt
from ..._space import dimension_count
from ..._text.lines import Source
from ..._text.sheets import Layout, integer_rows
from ..spelling import comment_text, with_stated_rule

_TO_SPACES = str.maketrans(',;|"()[]', " " * 8)
_NUMBER = r"[-+]?(?:0|[1-9][0-9]{0,3999}+)(?:\.[0-9]++)?(?:e\+[0-9]{1,2})?"
_ROW = re.compile(rf"(?:{_NUMBER}(?:[ \t]++|$))++", re.IGNORECASE)
_A_NUMBER = re.compile(r"(?<!\S)[-+]?[0-9]")
_LINE = re.compile(r"^[ \t]*+(?!# .*[^\W\d])\S.*", re.MULTILINE)
# Comments, empty rows and titles. Words in several columns would name them, and are none.
_ABOVE = re.compile(
    r"(?:(?:[ \t]*+#[ \t].*[^\W\d].*|[ \t,;|]*+|sep=."
    r"|(?=.*[^\W\d]{2})(?:[^,;|\t\n]*+[ \t,;|]*+(?=\n[ \t,;|]*+\n)|.*(?=\n[ \t]*+\n)))\n)*+"
)
# A spreadsheet's blank cell before a number, or its decimal comma.
_OF_A_SHEET = re.compile(r"^ *+[,;|]++ *+[0-9]|[,;|\t] *+[,;|\t] *+[0-9]|[0-9],[0-9]++;", re.M)
_NO_CELLS = "there is no line of coordinates, such as '4 -2'."
_SAMPLE = 2**14
_WIDEST_GUESSED = 4


def recognises(text: str, origin: str) -> bool:
    """True for a list with a slip in it too, so that its error names the line."""
    body = text[_start(text) :][:_SAMPLE].replace("−", "-")
    if _OF_A_SHEET.search(body):
        return False
    spaced = (line.translate(_TO_SPACES).strip() for line in _LINE.findall(body))
    lines = list(filter(None, spaced))
    lines = lines[:-1] if len(body) == _SAMPLE else lines
    rows = [[int(Decimal(n)) for n in line.split()] for line in lines if _ROW.fullmatch(line)]
    width = len(rows[len(rows) // 2]) if rows else 0
    alike = [row for row in rows if len(row) == width]
    if width < 2 or 2 * len(alike) < len(lines) or not all(map(_A_NUMBER.search, lines)):
        return False  # a line with no number may name columns
    first, *others = alike
    if not others and (len(lines) > 1 or not lines[0].strip("01 \t")):
        return False  # a size or a title above something else, or a picture on one line
    if others and all(value in (0, 1) for row in others for value in row):
        is_size = sorted(first) == sorted((width, len(others)))
        if is_size or first == list(range(max(3, width))) or re.match(r".*\n\s*?\n", body):
            return False  # a grid under its size, its column names or a title
    return are_coordinates(alike, origin, "--from csv")


def are_coordinates(rows: Sequence[Sequence[int]], origin: str, as_grid: str) -> bool:
    """Tell cells from a grid of states, given rows of one length. Refuse what may be either."""
    values = [value for row in rows for value in row]
    if not values or (min(values) >= 0 and max(values) <= 1):
        if values and len(rows[0]) == 2 and 2 < len(rows) == len(set(map(tuple, rows))):
            raise BadValueError(
                f"{origin} may be the coordinates of {len(rows)} cells, or a grid two cells wide. "
                f"Choose with --from coordinates or {as_grid}."
            )
        return False
    if min(values) < 0 or max(values) > 255 or len(rows[0]) == 2:
        return True
    if len(rows[0]) > _WIDEST_GUESSED or len(set(map(tuple, rows))) < len(rows):
        return False
    if 2 * sum(value <= 1 for value in values) < len(values):
        return True
    raise BadValueError(_either(origin, len(rows[0]), as_grid))


def grid_doubt(rows: Coordinates, origin: str, as_grid: str) -> Doubt | None:
    """Under a rule with enough states, small coordinates are a grid too."""
    if not 2 < rows.shape[1] <= _WIDEST_GUESSED or rows.min() < 0 or rows.max() > 255:
        return None
    return Doubt(_either(origin, rows.shape[1], as_grid), max(3, int(rows.max()) + 1))


def _either(origin: str, dimensions: int, as_grid: str) -> str:
    return (
        f"{origin} may be coordinates in {dimensions} dimensions, or a grid with states above 1. "
        f"Choose with --from coordinates or {as_grid}."
    )


def read(text: str, origin: str) -> Document:
    start = _start(text)
    source = Source(text[:start] + _spaced(text[start:]), origin)
    lines = _LINE.finditer(source.text, start)
    first, second = next(lines, None), next(lines, None)
    if first is None:
        raise source.error(0, _NO_CELLS)
    count = None
    if second and len(first[0].split()) == 1 < len(second[0].split()):
        count = source.integer(first[0].strip(), text.count("\n", 0, first.start()), "a count")
        first = second
    width = dimension_count(len(first[0].split()))
    rows = integer_rows(source, first.start(), Layout(width, list(range(width)), comment="# "))
    if not len(rows):
        raise source.error(0, _NO_CELLS)
    if count not in (None, len(rows)):
        raise source.error(start, f"the count at the top is not the {len(rows):,} cells below it.")
    remarks = filter(
        None, (comment_text(line.strip(' \t,;|"')) for line in text[:start].split("\n"))
    )
    doubt = grid_doubt(rows, origin, "--from csv") if count is None else None
    if count is None and _starts_with_size(rows):
        doubt = Doubt(
            f"{origin}: its first line may be a size or a cell. Remove a size and give it with "
            "--size, or keep a cell with --from coordinates."
        )
    document = Document(CellList.of(rows), comments=tuple(remarks), doubt=doubt)
    return with_stated_rule(document)


def _starts_with_size(rows: Coordinates) -> bool:
    """Whether the first row would hold all the others as a board, given either way round."""
    first, others = rows[0], rows[1:]
    if len(others) < 3 or rows.min() < 0:
        return False
    return any((sides > others).all() for sides in (first, first[::-1]))


def _start(text: str) -> int:
    above = _ABOVE.match(text, 0, _SAMPLE)
    return above.end() if above else 0


def _spaced(text: str) -> str:
    """One cell a line, between spaces, though they came as `(1, 2), (3, 4)` or `1 2; 3 4`."""
    if "\n" not in text.strip() and re.search(r"[0-9][ ,]++[-+]?[0-9]++ *+;", text):
        text = text.replace(";", "\n")
    if ")" in text or "]" in text:
        text = re.sub(r"[)\]][ ,;]*+[(\[]", "\n", text)
    return text.translate(_TO_SPACES)
