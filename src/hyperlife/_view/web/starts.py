"""What the page can start from: the gallery, a soup, a paste, or its cells under other settings."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from typing import NamedTuple

from ..._api.arguments import in_dimensions
from ..._base.arguments import parse_count
from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._cells import Bitmap, CellList, Cells, place
from ..._cells.editing import recoloured
from ..._cells.field import on_first_axes
from ..._document import Document, rule_of, space_of
from ..._formats.builtins import CLASSICS, OTHERS
from ..._formats.reading import read_text
from ..._rules import (
    LIFE,
    Rule,
    UnknownRuleError,
    is_linear,
    is_spatial,
    rule_from_file,
    source_of,
    surface_of,
    transition_of,
)
from ..._rules.names import best_known, is_rule_file
from ..._space import (
    PLAIN_SEAM,
    Size,
    Space,
    Surface,
    dimension_count,
    lengths,
    space_size,
    spell_size,
)
from ..._text.decoding import decoded
from . import Fields

_SOUP_NAME = "Random soup"
_MOST_SOUP_DIMENSIONS = 8
# Dimensions: the side of a board or a soup that nobody has chosen, and a density that lasts.
_USUAL = {1: (96, 0.5), 2: (96, 0.35), 3: (16, 0.12), 4: (8, 0.04)}
_LONGEST_PREAMBLE = 2**16  # bytes of comments before a rule file begins
_ENDLESS = ("inf", "∞")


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
_DESCRIPTIONS = {rule.name: rule.description.removeprefix("3-D: ") for rule in best_known()}
_DESCRIPTIONS |= {name: entry.about for name, entry in _ENTRIES.items() if entry.about}
_SEED = 1
GALLERY = tuple(_ENTRIES)
PLAIN_LIFE = tuple(each.name for each in CLASSICS)  # these bring no settings of their own
PATTERNS = (*PLAIN_LIFE, *(each.name for each in OTHERS))
OUR_NAMES = (_SOUP_NAME, *GALLERY, *PATTERNS)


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
        "rules": [{"name": rule.name, "rule": rule.description} for rule in best_known()],
    }


def exhibit(name: str) -> Document:
    pattern, soup, density, torus, dimensions, _ = _ENTRIES[name]
    if pattern:
        cells = flattened(read_text(pattern).cells, dimensions)
    else:
        cells = Bitmap.random((soup,) * dimensions, density, _SEED)
    size = (torus,) * dimensions if torus else None
    words = _DESCRIPTIONS[name]
    return Document(
        _centred(cells, size) if size else cells,
        Rule(name),
        "wrap" if size else "infinite",
        size,
        name=name,
        comments=(f"{words[0].upper()}{words[1:]}.",),
    )


def cleared(start: Document) -> Document:
    cells = CellList.empty(start.cells.dimensions)
    return Document(cells, start.rule, start.edges, start.size, seam=start.seam)


def soup(start: Document) -> Document:
    dimensions = start.cells.dimensions
    if dimensions > _MOST_SOUP_DIMENSIONS:
        raise BadValueError(f"A soup has at most {_MOST_SOUP_DIMENSIONS} dimensions here.")
    side, density = _usual(dimensions)
    # Life's density would die at once under some rules of the gallery.
    for name, entry in _ENTRIES.items():
        if entry.soup and entry.dimensions == dimensions and Rule(name) == rule_of(start):
            density = entry.density
    size = tuple(length or side for length in space_of(start).sides)
    return replace(cleared(start), cells=Bitmap.random(size, density, None), name=_SOUP_NAME)


def pasted(start: Document, document: Document, own_rules: Mapping[str, Rule]) -> Document:
    """A bare picture has no settings of its own, so it keeps the page's."""
    if not (document.cells.population or document.size or document.background):
        raise BadValueError("No live cells were found in that. To empty the page, press Clear.")
    if isinstance(document.rule, str):
        return replace(document, rule=_rule_named(document.rule, own_rules))
    if document.rule is not None or document.size is not None or document.cells.dimensions != 2:
        return document
    if start.cells.dimensions == 1 and lengths(document.cells.bounds or ())[1] > 1:
        return document
    cells = flattened(document.cells, start.cells.dimensions)
    document = replace(document, cells=cells, rule=start.rule)
    return _on(document, space_of(start).surface, "Enlarge the board, or choose infinite edges.")


def rule_file(content: bytes) -> Rule | None:
    """The rule, if this is a rule file and not a pattern that carries one."""
    try:
        opening = decoded(content[:_LONGEST_PREAMBLE], "The file").splitlines()
    except BadValueError:  # it is not text
        return None
    first = next((line for line in map(str.strip, opening) if line and line[0] != "#"), "")
    if not is_rule_file(first):
        return None
    return rule_from_file(decoded(content, "The rule file"), "The rule file")


def with_rule(start: Document, rule: Rule | str, own_rules: Mapping[str, Rule]) -> Document:
    """The comments go, here and in other dimensions, since they tell of another pattern's life."""
    if isinstance(rule, str):
        rule = _rule_named(rule.strip() or str(LIFE), own_rules)
    # History and Super keep their live cells in the odd states.
    is_marked = transition_of(rule_of(start)).has_trails
    if is_spatial(rule) and start.cells.dimensions < 3:
        start = with_dimensions(start, "3")
    elif is_linear(rule) and max(lengths(start.cells.bounds or ())[1:], default=1) == 1:
        start = with_dimensions(start, "1")
    if surface := surface_of(rule):
        sides = (*(surface.size or ()), *space_of(start).sides[2:])
        start = _on(start, surface._replace(size=sides))
    if start.cells.top_state >= rule.states:
        kept = [state if state < rule.states else state & is_marked for state in range(256)]
        notice = f"This rule has {rule.states} states, so the others are gone. Undo restores them."
        start = replace(start, cells=recoloured(start.cells, kept), notices=(notice,))
    return replace(start, rule=rule, comments=(), background=start.background * (rule.states == 2))


def with_dimensions(start: Document, text: str) -> Document:
    dimensions = dimension_count(parse_count(text, "dimensions"))
    if dimensions == start.cells.dimensions:
        return start
    start = replace(start, cells=flattened(start.cells, dimensions), comments=(), background=0)
    if start.size is None:
        return start
    added = (_usual(dimensions)[0],) * (dimensions - len(start.size))
    offset = (0,) * (dimensions - len(added)) + tuple(length // 2 for length in added)
    return replace(start, cells=place(start.cells, offset), size=(start.size + added)[:dimensions])


def with_edges(start: Document, edges: str) -> Document:
    if edges == start.edges:
        return start
    if edges == "infinite":
        return _on(start, Surface())
    side, _ = _usual(start.cells.dimensions)
    used = lengths(start.cells.bounds or (range(1),) * start.cells.dimensions)
    roomy = [max(side, length + 2) for length in used]
    size: list[int | None] = list(start.size or roomy)
    if edges not in ("dead", "wrap"):
        plane = [length or spare for length, spare in zip(size[:2], roomy, strict=False)]
        size[:2] = [max(plane)] * len(plane) if edges == "sphere" else plane
    return _on(start, Surface(edges, tuple(size)))


def with_size(start: Document, text: str) -> Document:
    parts = [part.strip() for part in re.split("[x×]", text.lower())]
    dimensions = start.cells.dimensions
    size = None
    with suppress(BadValueError):
        size = space_size([None if p in _ENDLESS else parse_count(p, "cells") for p in parts])
    if size is None or len(size) == 1 < dimensions:
        raise BadValueError(
            f"{quoted(text)} is not a board. Write one number an axis with x between them, "
            f"like {spell_size([50] * min(dimensions, 10))}."
        )
    if size == start.size:
        return start
    if len(size) == dimensions and not any(size):
        return _on(start, Surface())
    edges = start.edges if start.size and start.edges else "dead"
    return _on(start, Surface(edges, size, start.seam._replace(shift=PLAIN_SEAM.shift)))


def _centred(cells: Cells, size: Size) -> Cells:
    if cells.bounds is None:
        return cells
    spans = zip(cells.bounds, size, strict=True)
    return place(cells, tuple((n - axis.start - axis.stop) // 2 if n else 0 for axis, n in spans))


def _on(start: Document, surface: Surface, advice: str | None = None) -> Document:
    """On another surface: in its middle, unless the board has the size that it had."""
    edges, size, seam = surface
    Space(start.cells.dimensions, *surface)  # refuses a size that does not suit
    cells, used = start.cells, lengths(start.cells.bounds or ())
    if size and any(side and length > side for length, side in zip(used, size, strict=False)):
        raise BadValueError(
            f"The pattern is {spell_size(used)}, so some cells would fall outside the "
            f"{spell_size(size)} board. {advice or 'Give a larger board, or press Clear first.'}"
        )
    if size == start.size:
        return replace(start, edges=edges, seam=seam)
    cells = _centred(cells, size) if size else cells
    return replace(start, cells=cells, edges=edges, size=size, seam=seam, background=0)


def _rule_named(text: str, own_rules: Mapping[str, Rule]) -> Rule:
    name, _, suffix = text.partition(":")
    if (own := own_rules.get(name.strip())) and is_rule_file(source := source_of(own)):
        return rule_from_file(source, "The rule file", suffix.strip())
    try:
        return Rule(text)
    except UnknownRuleError:
        raise BadValueError(
            f"The rule {quoted(text)} is not supported. Write one like B36/S23, choose a name from "
            "the list, or first paste or drop its rule file."
        ) from None


def _usual(dimensions: int) -> tuple[int, float]:
    return _USUAL.get(dimensions, (4, 3.0 ** (1 - dimensions)))


def flattened(cells: Cells, dimensions: int) -> Cells:
    """In more dimensions, or in fewer if the cells are one layer thick along the axes lost."""
    if dimensions >= cells.dimensions or (
        cells.bounds and max(lengths(cells.bounds)[dimensions:]) > 1
    ):
        return in_dimensions(cells, dimensions)
    return on_first_axes(cells, dimensions)
