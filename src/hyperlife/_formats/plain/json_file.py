"""JSON, and the nested lists of Python and NumPy: a grid, a list of cells, or an object of either.

Ours is an object with the `version`, the settings as in our own format, `cells` as lists of
coordinates, and `states`, one for each cell, if any is above 1.
"""

import json
import operator
import re
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._cells import CellList, from_listed, from_states
from ..._document import Document, Doubt
from ..._space import axis_name, dimension_count
from ..._text import literals
from ..._text.lines import Source, split_title
from .. import settings
from ..spelling import batches, spelled_rows, with_stated_rule
from ..writing import check_listable
from .coordinates import are_coordinates, grid_doubt

VERSION = 1
_OURS = "hyperlife"
_GRID_KEYS = ("grid", "board", "rows", "matrix", "world", "field")
_LIST_KEYS = ("coordinates", "coords", "points", "live", "alive", "livecells", "alivecells")
_EITHER_KEYS = ("cells", "pattern", "data", "state")
_READ_KEYS = ("width", "height", "rule", "rules", "name")
_IDLE_KEYS = ("title", "author", "description", "comment", "comments", "version", "id")
_ASSIGNMENT = re.compile(r"(?:\s|#.*|//.*)*+(?:[\w \[\]]{1,40}[=:])?")
_AS_GRID = 'put the rows in JSON under the key "grid"'
# Keys that would change what the cells are, or what becomes of them.
_SETTING = re.compile(r"birth|born|surviv|rule|neighbo|wrap|toroid|torus|periodic|edge|boundar")
_SAMPLE = 1000


def read(text: str, origin: str) -> Document:
    is_bare = text.lstrip().startswith(("[", "(", "{"))
    title, start = ((), 0) if is_bare else split_title(text)
    if not re.compile(r"[\[({]").search(text, start):  # the list was taken for a title
        title, start = (), 0
    if not is_bare and (assignment := _ASSIGNMENT.match(text, start)):
        start = assignment.end()
    value = literals.parse(Source(text, origin), start)
    if not isinstance(value, dict):
        return with_stated_rule(replace(_cells_in(value, origin), comments=title))
    return _ours(value, origin) if value.get("format") == _OURS else _theirs(value, origin)


def write(document: Document, stream: BinaryIO) -> None:
    check_listable(document)
    cells = document.cells
    opening = {"format": _OURS, "version": VERSION, "dimensions": cells.dimensions}
    stream.write(json.dumps(opening | settings.of(document, int))[:-1].encode() + b',\n"cells": [')
    for index, (batch, _) in enumerate(batches(cells.occupied)):
        rows = spelled_rows(batch, ",")[:-1].replace(b"\n", b"],\n[")
        stream.write(b"," * (index > 0) + b"\n[" + rows + b"]")
    if cells.top_state > 1:
        stream.write(b'],\n"states": [' + spelled_rows(cells.listed_states()[None], ",")[:-1])
    stream.write(b"]}\n")


def _ours(value: dict[str, Any], origin: str) -> Document:
    if isinstance(value.get("version"), int) and value["version"] > VERSION:
        raise BadValueError(f"{origin} was saved by a later version. Upgrade hyperlife.")
    try:
        dimensions = dimension_count(value["dimensions"])
        rows = literals.whole_numbers(value["cells"], origin).reshape(
            len(value["cells"]), dimensions
        )
        states = (
            literals.states_in(value["states"], origin) if "states" in value else np.ones(len(rows))
        )
        return settings.document(
            from_listed(rows, states.reshape(len(rows))), value, operator.index
        )
    except BadValueError:
        raise
    except (ValueError, TypeError, LookupError):
        raise BadValueError(f"{origin} is JSON from hyperlife that is damaged.") from None


def _theirs(value: dict[str, Any], origin: str) -> Document:
    """Another program's object: one key holds the cells, and others may hold a rule or a size."""
    fields = {re.sub("[-_ ]", "", str(key).lower()): item for key, item in value.items()}
    known = (*_GRID_KEYS, *_LIST_KEYS, *_EITHER_KEYS)
    keys = [key for key in known if isinstance(fields.get(key), list)]
    if len(keys) != 1:
        raise BadValueError(
            f"{origin} needs one list of cells, under a key like 'cells' or 'grid'."
        )
    listed = keys[0] in _LIST_KEYS if keys[0] not in _EITHER_KEYS else None
    cells, size = fields[keys[0]], (fields.get("width"), fields.get("height"))
    document = _cells_in(cells if listed else _in_rows(cells, size, origin), origin, listed)
    unread = [key for key in fields if key not in (keys[0], *_READ_KEYS)]
    document = replace(document, left_out=("its other keys",) if unread else ())
    if setting := next(filter(_SETTING.search, unread), None):
        message = (
            f"{origin} has the key {quoted(setting)}, which is not read and may change the run. "
            "Pass over it with --from json, and say it with --rule or --edges."
        )
        document = replace(document, doubt=Doubt(message))
    elif unknown := [key for key in unread if key not in _IDLE_KEYS]:
        notice = f"{origin} has keys that were not read: {quoted(', '.join(unknown))}."
        document = replace(document, notices=(notice,))
    rule, name = fields.get("rule", fields.get("rules")), fields.get("name")
    if not isinstance(rule, str | None):
        raise BadValueError(f"{origin} has a rule that is not text such as 'B3/S23'.")
    if document.cells.dimensions == 2 and all(type(side) is int and side > 0 for side in size):
        document = replace(document, extent=document.extent or size)  # type: ignore[arg-type]
    return replace(document, rule=rule, name=name if isinstance(name, str) else None)


def _in_rows(cells: list[Any], size: tuple[Any, Any], origin: str) -> list[Any]:
    """A flat list beside a width is a board's rows, end to end."""
    width, height = size
    if type(width) is not int or not cells or not all(type(n) in (int, bool) for n in cells):
        return cells
    if width < 1 or len(cells) % width or height not in (None, len(cells) // width):
        raise BadValueError(f"{origin}: its {len(cells):,} cells do not fill its width and height.")
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def _cells_in(value: Any, origin: str, listed: bool | None = None) -> Document:
    """`listed` says whether the rows are coordinates or a grid's, where a key has told."""
    if not isinstance(value, list):
        raise BadValueError(f"{origin} holds no list of rows or cells.")
    if not value:
        return Document(CellList.empty(2))
    if all(isinstance(item, dict) for item in value):
        return _named_coordinates(value, origin)
    if not (_look_listed(value, origin) if listed is None else listed):
        states = literals.grid_in(value, origin)
        return Document(from_states(states), extent=states.shape[::-1])
    rows = literals.whole_numbers(value, origin)
    if rows.ndim != 2:
        raise BadValueError(f"{origin}: each cell must be a list of coordinates, like [4, -2].")
    dimension_count(rows.shape[1])
    doubt = None if listed or _are_tuples(value) else grid_doubt(rows, origin, _AS_GRID)
    return Document(CellList.of(rows), doubt=doubt)


def _look_listed(value: list[Any], origin: str) -> bool:
    sample = value[:_SAMPLE]
    if not all(
        isinstance(row, list) and all(type(n) in (int, float) for n in row) for row in sample
    ):
        return False
    if _are_tuples(value):
        return True
    rows = literals.whole_numbers(sample, origin).tolist()
    return are_coordinates(rows, origin, _AS_GRID)


def _are_tuples(value: list[Any]) -> bool:
    """A set of tuples, or tuples of two."""
    outer, inner = (getattr(part, "opener", "[") for part in (value, value[0]))
    return inner == "(" and (outer == "{" or len(value[0]) == 2)


def _named_coordinates(cells: list[dict[str, Any]], origin: str) -> Document:
    """Cells like {"x": 1, "y": 2}. Any other key but the state might say which of them live."""
    axes = ["col", "row"] if "row" in cells[0] else list(map(axis_name, range(len(cells[0]))))
    axes = [axis for axis in axes if axis in cells[0]]
    state = next((key for key in ("state", "alive") if key in cells[0]), None)
    keys = {*axes, *filter(None, [state])}
    if not axes or any(cell.keys() != keys for cell in cells) or axes[0] not in ("x", "col"):
        raise BadValueError(f"{origin}: each cell needs the keys x, y, ..., and at most a state.")
    rows = literals.whole_numbers([[cell[axis] for axis in axes] for cell in cells], origin)
    states = literals.states_in([cell[state] if state else 1 for cell in cells], origin)
    if (rows.ndim, states.ndim) != (2, 1):
        raise BadValueError(f"{origin}: a cell's coordinates and state are single numbers.")
    return Document(from_listed(rows, states))
