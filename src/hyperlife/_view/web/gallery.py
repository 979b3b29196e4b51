"""Named rules, each with a start that shows what it does."""

from typing import NamedTuple

from ... import _formats
from ..._api.arguments import in_dimensions
from ..._cells import Bitmap
from ..._document import Document
from ..._formats.builtins import CLASSICS, OTHERS
from ..._rules import Rule
from ..._rules.notations.names import NAMED
from .editing import centred
from .messages import Header


class Exhibit(NamedTuple):
    name: str  # the rule's
    # A pattern's text, or the side of a soup.
    start: str | int
    density: float = 0.5
    torus: int | None = None  # its side


# A loop of wire with an electron in it, which sends one down each of two diodes. One lets it by.
_CIRCUIT = (
    "x = 30, y = 9, rule = WireWorld\n"
    "18.2C$11.8C.10C$10.C7.2C$.BA4C3.C$C6.4C$.6C3.C$10.C7.2C$11.7C.11C$18.2C!"
)
_ROOMS = {
    "Like Life": (
        Exhibit("HighLife", "..### .#..# #...# #..#. ###.."),
        Exhibit("Day & Night", 128, torus=128),
        Exhibit("Seeds", 6, 0.4),
        Exhibit("Life without Death", 12, 0.35),
        Exhibit("Maze", 10),
        Exhibit("Replicator", ".#. ..# ###"),
        Exhibit("Diamoeba", 128, 0.48, 128),
        Exhibit("Anneal", 160, torus=160),
        Exhibit("Gnarl", "#"),
        Exhibit("tlife", 96, 0.35, 96),
        Exhibit("Hex Life", 48, 0.3, 48),
    ),
    "More states": (
        Exhibit("Brian's Brain", 128, 0.25, 128),
        Exhibit("Star Wars", 128, 0.3, 128),
        Exhibit("Frogs", 128, 0.3, 128),
        Exhibit("WireWorld", _CIRCUIT),
    ),
    "Larger than Life": (
        Exhibit("Bosco", 192, 0.45, 192),
        Exhibit("Majority", 192, torus=192),
    ),
    "Three dimensions": (
        Exhibit("445", 24, 0.15, 40),
        Exhibit("678", 14, 0.2, 40),
        Exhibit("Amoeba", 10, 0.4, 48),
        Exhibit("Architecture", 5, 0.3),
        Exhibit("Builder", 12, 0.2, 48),
        Exhibit("Clouds", 48, 0.5, 48),
        Exhibit("Crystal Growth", "#"),
        Exhibit("Crystal Growth 2", "#"),
        Exhibit("Pyroclastic", 10, 0.35, 40),
    ),
}
_EXHIBITS = {exhibit.name: exhibit for room in _ROOMS.values() for exhibit in room}
_DESCRIPTIONS = {rule.name: rule.description.removeprefix("3-D: ") for rule in NAMED}
_SEED = 1
NAMES = tuple(_EXHIBITS)


def choices() -> Header:
    """All that the page's lists offer."""
    return {
        "classics": {
            title: [{"name": each.name, "description": each.description} for each in patterns]
            for title, patterns in (("Life", CLASSICS), ("Other rules and spaces", OTHERS))
        },
        "gallery": {
            title: [{"name": name, "description": _DESCRIPTIONS[name]} for name, *_ in room]
            for title, room in _ROOMS.items()
        },
        "rules": [{"name": rule.name, "rule": rule.description} for rule in NAMED],
    }


def exhibit(name: str) -> Document:
    _, start, density, torus = shown = _EXHIBITS[name]
    dimensions = _dimensions(shown)
    if isinstance(start, str):
        cells = in_dimensions(_formats.read_text(start).cells, dimensions)
    else:
        cells = Bitmap.random((start,) * dimensions, density, _SEED)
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
    for shown in _EXHIBITS.values():
        if isinstance(shown.start, int) and (_dimensions(shown), Rule(shown.name)) == (
            dimensions,
            rule,
        ):
            return shown.density
    return None


def _dimensions(shown: Exhibit) -> int:
    return 3 if shown in _ROOMS["Three dimensions"] else 2
