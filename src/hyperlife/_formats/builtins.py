"""The classic patterns that can be named in place of a file, from `builtins.txt`."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from .._base.text import data_rows, loosely, nearest

if TYPE_CHECKING:
    from .._document import Document


class BuiltIn(NamedTuple):
    name: str
    description: str
    credit: str  # who found it, and when
    cells: str
    rule: str = ""  # none for Life on the plane
    dimensions: str = "2"


_BY_NAME = {
    loosely(name): BuiltIn(names.partition(", ")[0], *columns)
    for names, *columns in data_rows(__file__, "builtins.txt")
    for name in names.split(", ")
}
BUILT_INS = list(dict.fromkeys(_BY_NAME.values()))
CLASSICS = [each for each in BUILT_INS if not each.rule]
OTHERS = [each for each in BUILT_INS if each.rule]


def find(name: str) -> "Document | None":
    if len(name) > 60 or (found := _BY_NAME.get(loosely(name))) is None:
        return None
    if found.rule:
        from .golly import rle

        sizes = "".join(f"{axis} = 1, " for axis in "xyz"[: int(found.dimensions)])
        document = rle.read(f"{sizes}rule = {found.rule}\n{found.cells}", found.name)
    else:
        from .._document import Document
        from .spelling import cells_of

        rows = found.cells.split()
        document = Document(cells_of(rows, "#"), extent=(max(map(len, rows)), len(rows)))
    comment = f"{found.description} ({found.credit})."
    return replace(document, name=found.name, comments=(comment,), format="built-in")


def did_you_mean(name: str) -> str:
    """A sentence with the nearest name of a pattern or an object, after a space; or nothing."""
    from .plain.apgcode import names

    known = {loosely(each): each for each in names().values()}
    found = nearest(name, known | {key: each.name for key, each in _BY_NAME.items()})
    return f" Did you mean '{found}'?" if found else ""
