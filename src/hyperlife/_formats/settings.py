"""A document's settings as JSON values, which our own format and our JSON share."""

from collections.abc import Callable
from typing import Any

from .._base.text import generation_count
from .._cells import Cells
from .._document import Document
from .._rules import Rule
from .._space import Space, board_size
from .holding import rule_of


def of(document: Document, spell: Callable[[int], Any]) -> dict[str, Any]:
    """`spell` writes a number that may be long."""
    return {
        "rule": str(rule_of(document)),
        "edges": (document.edges or "dead") if document.size else "infinite",
        "size": [spell(length) for length in document.size or ()],
        "generation": spell(document.generation),
        "name": document.name,
        "comments": document.comments,
    }


def document(cells: Cells, settings: dict[str, Any], number: Callable[[Any], int]) -> Document:
    """Damaged settings raise a `ValueError`, a `TypeError` or a `LookupError`."""
    size = [number(length) for length in field(settings, "size", list)]
    space = Space(cells.dimensions, settings["edges"], board_size(size) or None)
    return Document(
        cells,
        rule=Rule(field(settings, "rule", str)),
        edges=space.edges,
        size=space.size,
        generation=generation_count(number(settings["generation"])),
        name=field(settings, "name", str | None),
        comments=tuple(map(str, field(settings, "comments", list))),
    )


def field(settings: Any, key: str, kind: Any) -> Any:
    if not isinstance(settings[key], kind):
        raise TypeError(key)
    return settings[key]
