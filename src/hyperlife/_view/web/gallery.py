"""Named rules, each with a start that shows what it does."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from ... import _formats
from ..._cells import Bitmap
from ..._document import Document
from ..._formats.builtins import CLASSICS, OTHERS
from ..._rules import Rule
from ..._rules.notations.names import NAMED
from .editing import SOUP_NAME, centred, flattened
from .messages import Fields


class _GalleryEntry(NamedTuple):
    pattern: str | None = None
    soup: int = 0
    density: float = 0.5
    torus: int | None = None
    dimensions: int = 2
    about: str = ""


_GROUPS = tomllib.loads((files(__package__) / "gallery.toml").read_text(encoding="utf-8"))
_ENTRIES = {
    name: _GalleryEntry(**entry) for group in _GROUPS.values() for name, entry in group.items()
}
_DESCRIPTIONS = {rule.name: rule.description.removeprefix("3-D: ") for rule in NAMED}
_DESCRIPTIONS |= {name: entry.about for name, entry in _ENTRIES.items() if entry.about}
_SEED = 1
NAMES = tuple(_ENTRIES)


def choices() -> Fields:
    """All that the page's lists offer."""
    return {
        "classics": {
            title: [{"name": each.name, "description": each.description} for each in patterns]
            for title, patterns in (("Life", CLASSICS), ("Other rules and spaces", OTHERS))
        },
        "gallery": {
            title: [{"name": name, "description": _DESCRIPTIONS[name]} for name in group]
            for title, group in _GROUPS.items()
        },
        "rules": [{"name": rule.name, "rule": rule.description} for rule in NAMED],
    }


def is_built_in(name: str | None) -> bool:
    return name in (SOUP_NAME, *NAMES, *(each.name for each in (*CLASSICS, *OTHERS)))


def is_plain_life(name: str | None) -> bool:
    """Whether this is the name of a built-in that brings no settings of its own."""
    return any(each.name == name for each in CLASSICS)


def start(name: str) -> Document:
    pattern, soup, density, torus, dimensions, _ = _ENTRIES[name]
    if pattern:
        cells = flattened(_formats.read_text(pattern).cells, dimensions)
    else:
        cells = Bitmap.random((soup,) * dimensions, density, _SEED)
    size = (torus,) * dimensions if torus else None
    words = _DESCRIPTIONS[name]
    return Document(
        centred(cells, size) if size else cells,
        Rule(name),
        "wrap" if size else "infinite",
        size,
        name=name,
        comments=(f"{words[0].upper()}{words[1:]}.",),
    )


def soup_density(rule: Rule, dimensions: int) -> float | None:
    """One that suits a rule of the gallery: Life's would die at once under some of them."""
    for name, entry in _ENTRIES.items():
        if entry.soup and entry.dimensions == dimensions and Rule(name) == rule:
            return entry.density
    return None
