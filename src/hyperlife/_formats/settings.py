"""A document's settings as JSON values, which our own format and our JSON share."""

from collections.abc import Callable
from typing import Any

from .._base.arguments import generation_count
from .._base.errors import BadValueError
from .._cells import Cells
from .._document import Document, rule_of, space_of
from .._rules import Rule, is_life_like, source_of, transition_of, with_commas
from .._space import PLAIN_SEAM, Seam, Size, Space, parse_surface, space_size


def fit_version_1(document: Document) -> bool:
    """Whether the first release could run it: the family of Life, on its three surfaces."""
    transition, space = transition_of(rule_of(document)), space_of(document)
    is_old_rule = is_life_like(transition) and (space.board or not transition.has_b0)
    return bool(is_old_rule) and space.is_plain and document.cells.top_state == 1


def of(document: Document, spell: Callable[[int], Any]) -> dict[str, Any]:
    """`spell` writes a number that may be long. What version 1 lacks is left out if it can be."""
    rule, space = rule_of(document), space_of(document)
    if is_life_like(transition_of(rule)):
        # In version 1's one notation, which has no count that cannot be reached.
        reachable = range(3 ** max(space.dimensions, 2))
        rule = Rule.from_counts(
            *([n for n in ns if n in reachable] for ns in (rule.birth, rule.survival))
        )
    settings = {
        "rule": source_of(rule),
        "edges": space.edges,
        "size": [length and spell(length) for length in space.size or ()],
        "generation": spell(document.generation),
        "name": document.name,
        "comments": document.comments,
    }
    if space.seam != PLAIN_SEAM:
        settings["seam"] = {"twist": space.seam.twist, "shift": list(map(spell, space.seam.shift))}
    return settings | ({"background": 1} if document.background else {})


def document(cells: Cells, settings: dict[str, Any], number: Callable[[Any], int]) -> Document:
    """Damaged settings raise a `ValueError`, a `TypeError` or a `LookupError`."""
    size = [None if length is None else number(length) for length in field(settings, "size", list)]
    seam = PLAIN_SEAM
    if "seam" in settings:
        x_shift, y_shift = map(number, field(settings["seam"], "shift", list))
        seam = Seam(field(settings["seam"], "twist", int), (x_shift, y_shift))
    space = checked_space(cells.dimensions, settings["edges"], space_size(size) or None, seam)
    return Document(
        cells,
        rule=Rule(with_commas(field(settings, "rule", str))),
        edges=space.edges,
        size=space.size,
        seam=seam,
        background=(0, 1).index(settings.get("background", 0)),
        generation=generation_count(number(settings["generation"])),
        name=field(settings, "name", str | None),
        comments=tuple(map(str, field(settings, "comments", list))),
    )


def checked_space(dimensions: int, edges: str, size: Size | None, seam: Seam) -> Space:
    """The space, if its seam is one that a rule's suffix could give."""
    space = Space(dimensions, edges, size, seam)
    if seam != PLAIN_SEAM and (not size or parse_surface(str(space.surface)[1:]).seam != seam):
        raise BadValueError(f"That twist or shift does not fit {edges} edges.")
    return space


def field(settings: Any, key: str, kind: Any) -> Any:
    if not isinstance(settings[key], kind):
        raise TypeError(key)
    return settings[key]
